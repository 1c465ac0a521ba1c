package dev.cloakroom.routes.outlet;

import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.outlet.FileNames.IfExists;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.DeliveredFileDao;
import dev.cloakroom.staging.Room;
import dev.cloakroom.staging.folder.FolderUnavailableException;
import dev.cloakroom.staging.folder.OutletFolder;
import dev.cloakroom.staging.folder.Target;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.staging.folder.WorkFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Delivers to a folder, exactly once: the file gets its name in the commit that marks it delivered. */
public final class FolderOutlet implements Outlet {
    private final OutletFolder destination;
    private final TransactionalFolder folder;
    private final FileNames names;
    private final IfExists ifExists;
    private final boolean isHandoverEnabled;
    private final Room quotaManager;
    private final DeliveredFileDao files;

    public FolderOutlet(
            OutletFolder destination,
            FileNames names,
            IfExists ifExists,
            boolean isHandoverEnabled,
            Room quotaManager,
            DeliveredFileDao files) {
        this.files = files;
        this.isHandoverEnabled = isHandoverEnabled;
        this.quotaManager = quotaManager;
        this.destination = destination;
        this.folder = destination.files();
        this.names = names;
        this.ifExists = ifExists;
    }

    @Override
    public Sent send(Attempt attempt, Payload payload) throws Refusal {
        Target target = names.of(attempt.message());
        InputStream bytes = payload.open();
        try {
            destination.verify();
            if (ifExists == IfExists.FAIL && folder.contains(target)) {
                throw fileExists(target);
            }
            Optional<WorkFile> link =
                    payload.fileToHandOver().filter(file -> isHandoverEnabled).flatMap(folder::linkTo);
            return write(link.isPresent() ? link.get() : folder.newFile(), link.isPresent(), bytes, target, attempt);
        } catch (IOException e) {
            throw destination.explain(e) instanceof FolderUnavailableException unavailable
                    ? Refusal.forNow("folder-missing", String.valueOf(unavailable.getMessage()))
                    : Refusal.forNow(
                            "io-error",
                            "The folder " + folder.root() + " cannot be written to: " + Faults.describe(e) + ".");
        }
    }

    /** With {@code overwrite}, deliveries cannot share a commit, because two of them may have the same file name. */
    @Override
    public boolean isQuick() {
        return ifExists != IfExists.OVERWRITE;
    }

    /** Reads the payload even if the file is a link, in order to verify its checksum. */
    private Sent write(WorkFile file, boolean isLink, InputStream payload, Target target, Attempt attempt)
            throws IOException, Refusal {
        try (file;
                OutputStream copy = isLink
                        ? OutputStream.nullOutputStream()
                        : quotaManager.forCopy(folder.root(), attempt.message().size(), file.output())) {
            payload.transferTo(copy);
            file.sync();
            Target actual = reserveName(file, target, attempt);
            return ifExists == IfExists.OVERWRITE
                    ? keepNewest(file, isLink, target, attempt)
                    : new Written(
                            file::discard,
                            isLink,
                            Map.of(),
                            FileNames.renameEvents(target, actual.toString(), attempt));
        } catch (IOException | Refusal | RuntimeException | Error e) {
            file.discard();
            throw e;
        }
    }

    /** The name is reserved by now, so no other transaction can give it to a file before this one ends. */
    private Sent keepNewest(WorkFile file, boolean isLink, Target target, Attempt attempt) throws IOException, Refusal {
        FileVersions versions = new FileVersions(files, "folder " + folder.identity(), attempt);
        boolean exists = folder.contains(target);
        versions.lock(target);
        Optional<Sent> superseded = versions.superseded(target, exists);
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
    private Target reserveName(WorkFile file, Target target, Attempt attempt) throws IOException, Refusal {
        Target unique = FileNames.withId(target, attempt.turn().deliveryId());
        for (Target name : FileNames.candidates(target, ifExists, attempt)) {
            if (ifExists == IfExists.OVERWRITE ? file.placeOver(name) : file.placeIfFree(name, unique)) {
                return name;
            }
        }
        throw fileExists(target);
    }

    private Refusal fileExists(Target target) {
        return FileNames.taken(target, folder.root().toString());
    }
}
