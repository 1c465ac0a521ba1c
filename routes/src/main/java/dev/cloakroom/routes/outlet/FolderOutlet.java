package dev.cloakroom.routes.outlet;

import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.outlet.FileNames.IfExists;
import dev.cloakroom.sql.Attempt;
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
    private final boolean handsOver;
    private final Room room;

    public FolderOutlet(OutletFolder destination, FileNames names, IfExists ifExists, boolean handsOver, Room room) {
        this.handsOver = handsOver;
        this.room = room;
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
                throw taken(target);
            }
            Optional<WorkFile> link =
                    payload.fileToHandOver().filter(file -> handsOver).flatMap(folder::linkTo);
            return write(link.isPresent() ? link.get() : folder.newFile(), link.isPresent(), bytes, target, attempt);
        } catch (IOException e) {
            throw destination.explain(e) instanceof FolderUnavailableException unavailable
                    ? Refusal.forNow("folder-missing", String.valueOf(unavailable.getMessage()))
                    : Refusal.forNow(
                            "io-error",
                            "The folder " + folder.root() + " cannot be written to: " + Faults.describe(e) + ".");
        }
    }

    /** Two files of one name in one commit could not both overwrite. */
    @Override
    public boolean isQuick() {
        return ifExists != IfExists.OVERWRITE;
    }

    /** The payload is read for a link too, in order to check it. */
    private Sent write(WorkFile file, boolean isLink, InputStream payload, Target target, Attempt attempt)
            throws IOException, Refusal {
        try (file;
                OutputStream copy = isLink
                        ? OutputStream.nullOutputStream()
                        : room.forCopy(folder.root(), attempt.message().size(), file.output())) {
            payload.transferTo(copy);
            file.sync();
            if (!place(file, target, attempt)) {
                throw taken(target);
            }
            return new Written(file::discard, isLink, Map.of(), List.of());
        } catch (IOException | Refusal | RuntimeException e) {
            file.discard();
            throw e;
        }
    }

    private boolean place(WorkFile file, Target target, Attempt attempt) throws IOException {
        Target renamed = FileNames.withId(target, attempt.message().id());
        // The last resort, for when two outlets share a folder, or a message is delivered anew.
        Target unique = FileNames.withId(target, attempt.turn().deliveryId());
        return switch (ifExists) {
            case FAIL -> file.placeIfFree(target, unique);
            case OVERWRITE -> file.placeOver(target);
            case RENAME ->
                file.placeIfFree(target, unique)
                        || file.placeIfFree(renamed, unique)
                        || file.placeIfFree(unique, unique);
        };
    }

    private Refusal taken(Target target) {
        return FileNames.taken(target, folder.root().toString());
    }
}
