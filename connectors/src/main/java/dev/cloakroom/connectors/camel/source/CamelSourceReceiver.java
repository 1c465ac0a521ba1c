package dev.cloakroom.connectors.camel.source;

import dev.cloakroom.routes.receive.FileRefusedException;
import dev.cloakroom.routes.receive.IncomingFile;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Turns a payload from a Camel source into a message of its inbox. */
record CamelSourceReceiver(Supplier<CamelSourceSettings> settings, SourceReceiver receiver) {
    /** See {@link SourceReceiver#receive}. */
    void receive(String identity, @Nullable String name, @Nullable Long length, @Nullable String type, InputStream body)
            throws FileRefusedException {
        Inbox inbox = settings.get().inbox();
        try {
            UploadMetadata metadata = inbox.metadata(
                    name == null ? null : Names.accept(name),
                    null,
                    type != null && type.matches("[!-~][ -~]*") ? type : null,
                    Map.of());
            receiver.receive(
                    inbox,
                    identity,
                    UploadOptions.forSourceFile(null, length),
                    new IncomingFile(metadata, length == null ? body : requireLength(body, length)));
        } catch (ProblemException e) {
            SourceReceiver.refuseIfPermanent(e);
            throw e;
        }
    }

    /**
     * Fails unless the stream has the given length. Some libraries report a broken connection as the end of the file,
     * and the source would then delete the original.
     */
    private static InputStream requireLength(InputStream body, long length) {
        return new ProxyInputStream(body) {
            private long size;

            @Override
            protected void afterRead(int count) throws IOException {
                size += Math.max(count, 0);
                if (size > length || (count < 0 && size < length)) {
                    throw new IOException("It was listed with " + length + " bytes, but " + size + " were read");
                }
            }
        };
    }
}
