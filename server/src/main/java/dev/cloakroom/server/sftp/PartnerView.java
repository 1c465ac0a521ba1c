package dev.cloakroom.server.sftp;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.OpenFile;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.upload.SenderFileDao.FileName;
import dev.cloakroom.sql.upload.SenderFileDao.Progress;
import dev.cloakroom.sql.upload.SenderFileDao.SenderFile;
import java.io.IOException;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one login sees: the inboxes that it may send to, and its own files in them. Each call checks its permissions again. */
final class PartnerView {
    private static final int PAGE_SIZE = 100;

    private final SftpServices services;
    private final Login login;

    /** A folder or a file. */
    record Entry(String name, boolean isFolder, long size, Instant modifiedAt) {
        static Entry folder(String name) {
            return new Entry(name, true, 0, Instant.now());
        }

        static Entry of(SenderFile file) {
            return new Entry(file.name(), false, file.size(), file.modifiedAt());
        }
    }

    PartnerView(SftpServices services, Login login) {
        this.services = services;
        this.login = login;
    }

    SftpServices services() {
        return services;
    }

    boolean ignoresFailedClose() {
        return login.ignoresFailedClose();
    }

    String user() {
        return requireNonNull(login.requireCaller().token());
    }

    Entry stat(RemotePath path) {
        List<String> segments = path.segments();
        if (segments.size() < 2) {
            return Entry.folder(
                    segments.isEmpty() ? "/" : inbox(segments.get(0)).name());
        }
        return Entry.of(require(path));
    }

    /** Each call of the result returns the next page, and an empty list at the end. */
    Supplier<List<Entry>> list(RemotePath path) {
        if (path.segments().isEmpty()) {
            Iterator<List<Entry>> pages =
                    List.of(inboxNames().map(Entry::folder).toList()).iterator();
            return () -> pages.hasNext() ? pages.next() : List.of();
        }
        if (path.segments().size() > 1) {
            throw notFound();
        }
        String name = inbox(path.segments().get(0)).name();
        AtomicReference<UUID> before = new AtomicReference<>(new UUID(-1, -1));
        return () -> {
            List<SenderFile> page =
                    services.files().list(inbox(name).name(), user(), requireNonNull(before.get()), PAGE_SIZE);
            page.forEach(file -> before.set(file.id()));
            return page.stream().filter(this::isOwn).map(Entry::of).toList();
        };
    }

    private Stream<String> inboxNames() {
        Caller caller = login.requireCaller();
        return services.inboxes().get().keySet().stream().filter(inbox -> caller.may(Caller.SEND + inbox));
    }

    /** An inbox that the token may not send to looks like one that does not exist. */
    Inbox inbox(String name) {
        Inbox inbox = services.inboxes().get().get(name);
        if (!login.requireCaller().may(Caller.SEND + name) || inbox == null) {
            throw notFound();
        }
        return inbox;
    }

    /** Returns the name of a file that is about to be written. */
    FileName newFile(RemotePath path) {
        List<String> segments = path.segments();
        if (segments.size() != 2) {
            throw new ProblemException(
                    ErrorCode.FORBIDDEN,
                    "A file must be directly in an inbox's folder: "
                            + inboxNames().map(inbox -> "/" + inbox).collect(Collectors.joining(", "))
                            + ".");
        }
        String name = segments.get(1);
        if (!Names.accept(name).equals(name) || name.indexOf('\uFFFD') >= 0) {
            throw new ProblemException(ErrorCode.INVALID_NAME, "A name must be UTF-8, and have no backslash.");
        }
        return new FileName(inbox(segments.get(0)).name(), user(), name);
    }

    Optional<SenderFile> find(FileName name) {
        return services.files().find(name).filter(this::isOwn);
    }

    void remove(RemotePath path) throws InterruptedException {
        require(path);
        services.uploads().remove(newFile(path));
    }

    void setModifiedAt(RemotePath path, Instant time) {
        services.files().setModifiedAt(require(path).id(), time);
    }

    /** Commits a closed file, unless its new name is temporary too. */
    void rename(RemotePath from, RemotePath to) throws IOException, InterruptedException {
        SenderFile file = require(from);
        FileName target = newFile(to);
        if (from.equals(to)) {
            return;
        }
        if (file.progress() == Progress.COMMITTED) {
            throw new ProblemException(
                    ErrorCode.FORBIDDEN,
                    "The file was accepted under its first name when it was closed, so do not send it again."
                            + " A name that is to be changed must match "
                            + String.join(" or ", services.settings().temporaryNames()) + ".");
        }
        if (!target.inbox().equals(from.segments().get(0))) {
            throw new ProblemException(ErrorCode.FORBIDDEN, "A file cannot be moved to another inbox.");
        }
        if (services.settings().isTemporary(target.name())) {
            services.uploads().rename(file.id(), target);
        } else {
            commit(file, target);
        }
    }

    private void commit(SenderFile file, FileName target) throws IOException, InterruptedException {
        if (file.progress() != Progress.CLOSED) {
            throw new ProblemException(ErrorCode.WRONG_STATE, "The file is not complete. Finish and close it first.");
        }
        Runnable freeSlot = services.admission().get();
        try (OpenFile closed = services.uploads().resume(file.id())) {
            if (!closed.isComplete()) {
                throw new ProblemException(ErrorCode.WRONG_STATE, "Another connection is writing the file.");
            }
            closed.commit(target);
        } finally {
            freeSlot.run();
        }
    }

    private SenderFile require(RemotePath path) {
        List<String> segments = path.segments();
        if (segments.size() != 2 || segments.get(1).indexOf(0) >= 0) {
            throw notFound();
        }
        return find(new FileName(inbox(segments.get(0)).name(), user(), segments.get(1)))
                .orElseThrow(PartnerView::notFound);
    }

    /** A file that is older than the token came from an earlier token of the same name. */
    private boolean isOwn(SenderFile file) {
        return !Ids.timeOf(file.id()).isBefore(login.requireCaller().since());
    }

    private static ProblemException notFound() {
        return new ProblemException(ErrorCode.NOT_FOUND, "There is no such file or folder.");
    }
}
