package dev.cloakroom.connectors.sftp;

import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Creates the results and the errors that several steps of an SFTP delivery report. */
final class SftpResults {
    private SftpResults() {}

    static Outlet.Result delivered(RelativePath requested, String actual) {
        return new Outlet.Written(() -> {}, false, Map.of(), FileNameTemplate.renameEvents(requested, actual));
    }

    static IOException tempFileDenied(String action, IOException denial) {
        return new IOException("the account may not " + action + " a temporary file (" + Failures.describe(denial)
                + "). Allow this on the server, or set the outlet's tempFile to false");
    }

    /**
     * Creates the error for a file whose possible names were all taken or rejected.
     *
     * @param rejection the server's last answer, if it has rejected a name. Without stat, an existing file cannot be
     *     distinguished from a missing permission
     */
    static DeliveryException noFreeName(RelativePath target, String destination, @Nullable IOException rejection) {
        return rejection == null
                ? FileNameTemplate.fileExists(target, destination)
                : DeliveryException.retryable(
                        FileNameTemplate.FILE_EXISTS,
                        destination + " rejects the name " + Json.write(target.toString()) + " ("
                                + Failures.describe(rejection)
                                + "). The file exists, or the account may not use that name.");
    }

    static DeliveryException folderMissing(String destination) {
        return DeliveryException.retryable(
                "folder-missing",
                "The folder " + destination
                        + " is missing. Ask the server's owner to create it, or fix the outlet's url.");
    }
}
