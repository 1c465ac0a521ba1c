package dev.cloakroom.connectors.folder;

import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.common.OverwriteOrderGuard;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.DestinationFolder;
import dev.cloakroom.spi.outlet.FolderUnavailableException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Outlet.Written;
import dev.cloakroom.spi.outlet.Payload;
import dev.cloakroom.spi.outlet.PendingFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Delivers to a folder, exactly once: the file gets its name in the commit that marks it delivered. */
final class FolderOutlet implements Outlet {
    /** The name of a larger payload is also checked before the transfer, to avoid a needless copy. */
    private static final long EARLY_CHECK_SIZE = 64 * 1024;

    private final DestinationFolder folder;
    private final FileNameTemplate names;
    private final IfExists ifExists;
    private final boolean isHandoverEnabled;
    private final DeliveredFiles files;

    FolderOutlet(FolderOutletDefinition settings, DestinationFolder folder, DeliveredFiles files) {
        this.folder = folder;
        this.names = settings.fileName();
        this.ifExists = settings.ifExists();
        this.isHandoverEnabled = settings.handover();
        this.files = files;
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        RelativePath target = names.pathFor(attempt.message());
        InputStream bytes = payload.open();
        try {
            folder.verify();
            if (ifExists == IfExists.FAIL && attempt.message().size() > EARLY_CHECK_SIZE && folder.contains(target)) {
                throw fileExists(target);
            }
            Optional<PendingFile> link =
                    payload.fileToHandOver().filter(file -> isHandoverEnabled).flatMap(folder::linkTo);
            PendingFile file = link.isPresent()
                    ? link.get()
                    : folder.newFile(attempt.message().size());
            return write(file, link.isPresent(), payload, bytes, target, attempt);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public String test() throws DeliveryException {
        try {
            folder.verify();
            folder.requireWritable();
            return "The node can write to " + folder.root() + ".";
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private DeliveryException failure(IOException e) {
        return folder.explain(e) instanceof FolderUnavailableException unavailable
                ? DeliveryException.retryable("folder-missing", String.valueOf(unavailable.getMessage()))
                : DeliveryException.retryable(
                        "io-error",
                        "The folder " + folder.root() + " cannot be written to: " + Failures.describe(e) + ".");
    }

    /** With {@code overwrite}, deliveries cannot share a commit, because two of them may have the same file name. */
    @Override
    public boolean canShareTransaction() {
        return ifExists != IfExists.OVERWRITE;
    }

    /** Reads the payload even if the file is a link, in order to verify its checksum. */
    private Result write(
            PendingFile file, boolean isLink, Payload payload, InputStream bytes, RelativePath target, Attempt attempt)
            throws IOException, DeliveryException {
        try (file) {
            if (!isLink || !payload.tryVerifyFile()) {
                bytes.transferTo(isLink ? OutputStream.nullOutputStream() : file.output());
            }
            file.sync();
            RelativePath actual = reserveName(file, target, attempt);
            return ifExists == IfExists.OVERWRITE
                    ? keepNewest(file, isLink, target, attempt)
                    : new Written(
                            file::discard, isLink, Map.of(), FileNameTemplate.renameEvents(target, actual.toString()));
        } catch (IOException | DeliveryException | RuntimeException | Error e) {
            file.discard();
            throw e;
        }
    }

    /** The name is reserved by now, so no other transaction can give it to a file before this one ends. */
    private Result keepNewest(PendingFile file, boolean isLink, RelativePath target, Attempt attempt)
            throws IOException, DeliveryException {
        OverwriteOrderGuard versions = new OverwriteOrderGuard(files, "folder " + folder.identity(), attempt);
        boolean exists = folder.contains(target);
        versions.lock(target);
        Optional<Result> superseded = versions.checkSuperseded(target, exists);
        if (superseded.isPresent()) {
            file.discard();
            return superseded.get();
        }
        versions.recordInTransaction(target);
        return new Written(
                () -> {
                    versions.deleteInTransaction();
                    file.discard();
                },
                isLink,
                Map.of(),
                List.of());
    }

    /** Returns the name that the file will get. */
    private RelativePath reserveName(PendingFile file, RelativePath target, Attempt attempt)
            throws IOException, DeliveryException {
        RelativePath unique = FileNameTemplate.withId(target, attempt.id().deliveryId());
        for (RelativePath name : FileNameTemplate.candidates(target, ifExists, attempt)) {
            if (ifExists == IfExists.OVERWRITE ? file.placeOver(name) : file.placeIfFree(name, unique)) {
                return name;
            }
        }
        throw fileExists(target);
    }

    private DeliveryException fileExists(RelativePath target) {
        return FileNameTemplate.fileExists(target, folder.root().toString());
    }
}
