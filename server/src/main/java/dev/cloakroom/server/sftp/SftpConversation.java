package dev.cloakroom.server.sftp;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.sshd.common.util.buffer.Buffer;
import org.apache.sshd.common.util.buffer.BufferException;
import org.apache.sshd.common.util.buffer.ByteArrayBuffer;
import org.apache.sshd.sftp.common.SftpConstants;

/**
 * Answers one channel's requests in version 3 of SFTP, which every client speaks. The library's own subsystem is not
 * used, because it maps each request to a file system, and closes the open files when a connection drops.
 */
final class SftpConversation {
    private static final int VERSION = 3;

    /** OpenSSH's limits. It sends blocks of 32 KiB unless a server announces them. */
    private static final int MAX_PACKET_BYTES = 256 * 1024;

    private static final int MAX_OPEN_FILES = 16;
    private static final int MAX_OPEN_FOLDERS = 16;
    private static final String LIMITS = "limits@openssh.com";
    private static final String POSIX_RENAME = "posix-rename@openssh.com";
    private static final String FSYNC = "fsync@openssh.com";

    private final PartnerView view;
    private final Login login;
    private final SftpReplies replies;
    private final Map<String, FileHandle> files = new HashMap<>();
    private final Map<String, RemotePath> paths = new HashMap<>();
    private final Map<String, Supplier<List<PartnerView.Entry>>> folders = new HashMap<>();
    private final BlockSize blockSize = new BlockSize(MAX_PACKET_BYTES - 1024);
    private long handleCount;

    SftpConversation(PartnerView view, Login login, SftpReplies replies) {
        this.view = view;
        this.login = login;
        this.replies = replies;
    }

    /** Returns when the client has ended the channel. */
    void run(InputStream requests) throws IOException {
        DataInputStream in = new DataInputStream(requests);
        byte[] packet = new byte[MAX_PACKET_BYTES + 1024];
        try {
            while (true) {
                int length = in.readInt();
                if (length < 5 || length > packet.length) {
                    throw new IOException("An SFTP packet has " + length + " bytes");
                }
                in.readFully(packet, 0, length);
                answer(new ByteArrayBuffer(packet, 0, length));
            }
        } catch (EOFException e) {
            // This is the normal end.
        } finally {
            files.values().forEach(FileHandle::close);
        }
    }

    private void answer(Buffer packet) throws IOException {
        int type = packet.getUByte();
        int id = packet.getInt();
        login.beginRequest();
        try {
            dispatch(type, id, packet);
        } catch (BufferException | IndexOutOfBoundsException e) {
            // A write may have been lost, so no open file can be trusted.
            throw new IOException("An SFTP packet is malformed", e);
        } catch (IOException | InterruptedException | RuntimeException e) {
            replies.failure(id, SftpErrors.toProblem(e));
        } finally {
            login.endRequest();
        }
    }

    private void dispatch(int type, int id, Buffer packet) throws IOException, InterruptedException {
        switch (type) {
            case SftpConstants.SSH_FXP_INIT ->
                replies.send(
                        SftpConstants.SSH_FXP_VERSION,
                        VERSION,
                        reply -> Stream.of(LIMITS, POSIX_RENAME, FSYNC).forEach(extension -> {
                            reply.putString(extension);
                            reply.putString("1");
                        }));
            case SftpConstants.SSH_FXP_REALPATH ->
                replies.names(id, List.of(PartnerView.Entry.folder(path(packet).toString())), view.user());
            case SftpConstants.SSH_FXP_STAT, SftpConstants.SSH_FXP_LSTAT ->
                replies.attributes(id, view.stat(path(packet)));
            case SftpConstants.SSH_FXP_FSTAT ->
                replies.attributes(id, file(packet.getString()).stat());
            case SftpConstants.SSH_FXP_OPEN ->
                sendHandle(id, openFile(path(packet), packet.getInt(), FileAttributes.read(packet)));
            case SftpConstants.SSH_FXP_OPENDIR -> sendHandle(id, openFolder(path(packet)));
            case SftpConstants.SSH_FXP_READDIR -> readFolder(id, packet.getString());
            case SftpConstants.SSH_FXP_WRITE -> perform(id, () -> write(packet));
            case SftpConstants.SSH_FXP_CLOSE -> perform(id, () -> close(packet.getString()));
            case SftpConstants.SSH_FXP_SETSTAT ->
                perform(id, () -> setAttributes(path(packet), FileAttributes.read(packet)));
            case SftpConstants.SSH_FXP_FSETSTAT ->
                perform(id, () -> setAttributes(file(packet.getString()), FileAttributes.read(packet)));
            case SftpConstants.SSH_FXP_REMOVE -> perform(id, () -> view.remove(path(packet)));
            case SftpConstants.SSH_FXP_RENAME -> perform(id, () -> view.rename(path(packet), path(packet)));
            case SftpConstants.SSH_FXP_MKDIR -> perform(id, () -> makeFolder(path(packet)));
            case SftpConstants.SSH_FXP_EXTENDED -> extension(id, packet.getString(), packet);
            default -> unsupported(id);
        }
    }

    private void extension(int id, String name, Buffer packet) throws IOException, InterruptedException {
        switch (name) {
            case POSIX_RENAME -> perform(id, () -> view.rename(path(packet), path(packet)));
            // The close syncs the file, and nothing before the close is a promise.
            case FSYNC -> perform(id, () -> file(packet.getString()));
            case LIMITS ->
                replies.send(
                        SftpConstants.SSH_FXP_EXTENDED_REPLY,
                        id,
                        reply -> IntStream.of(MAX_PACKET_BYTES, blockSize.bytes(), blockSize.bytes(), MAX_OPEN_FILES)
                                .forEach(reply::putLong));
            default -> unsupported(id);
        }
    }

    private String openFile(RemotePath path, int flags, FileAttributes attributes)
            throws IOException, InterruptedException {
        if ((flags & SftpConstants.SSH_FXF_WRITE) == 0) {
            throw new ProblemException(ErrorCode.FORBIDDEN, "Files can be uploaded here, but not read.");
        }
        requireRoom(files.size(), MAX_OPEN_FILES);
        if ((flags & SftpConstants.SSH_FXF_CREAT) == 0) {
            view.stat(path);
        }
        FileHandle file = FileHandle.open(
                view,
                path,
                new FileHandle.Mode(
                        (flags & SftpConstants.SSH_FXF_TRUNC) != 0,
                        (flags & SftpConstants.SSH_FXF_APPEND) != 0,
                        (flags & SftpConstants.SSH_FXF_EXCL) != 0));
        try {
            Optional.ofNullable(attributes.size()).ifPresent(file::expectSize);
        } catch (ProblemException e) {
            file.close();
            throw e;
        }
        String handle = Long.toString(++handleCount);
        files.put(handle, file);
        paths.put(handle, path);
        return handle;
    }

    private void write(Buffer packet) {
        FileHandle file = file(packet.getString());
        long offset = packet.getLong();
        int length = packet.getInt();
        Objects.checkFromIndexSize(0, length, packet.available());
        file.write(offset, packet.array(), packet.rpos(), length);
        file.setEndsWithFullBlock(length == blockSize.bytes());
    }

    private void close(String handle) {
        if (folders.remove(handle) == null) {
            try (FileHandle file = file(handle)) {
                files.remove(handle);
                paths.remove(handle);
                file.finish();
            }
        }
    }

    /** Some clients set the attributes of an open file by its path. */
    private void setAttributes(RemotePath path, FileAttributes attributes) {
        for (Map.Entry<String, RemotePath> open : paths.entrySet()) {
            if (open.getValue().equals(path)) {
                setAttributes(file(open.getKey()), attributes);
                return;
            }
        }
        PartnerView.Entry entry = view.stat(path);
        if (attributes.size() != null && attributes.size() != entry.size()) {
            throw new ProblemException(ErrorCode.FORBIDDEN, "The size of a closed file cannot be changed.");
        }
        if (attributes.modifiedAt() != null && !entry.isFolder()) {
            view.setModifiedAt(path, attributes.modifiedAt());
        }
    }

    private static void setAttributes(FileHandle file, FileAttributes attributes) {
        Optional.ofNullable(attributes.size()).ifPresent(file::setSize);
        Optional.ofNullable(attributes.modifiedAt()).ifPresent(file::setModifiedAt);
    }

    /** Clients often create the folder that they upload to, so that succeeds for an inbox. */
    private void makeFolder(RemotePath path) {
        if (path.segments().size() > 1) {
            throw new ProblemException(ErrorCode.FORBIDDEN, "An inbox has no subfolders.");
        }
        view.stat(path);
    }

    private String openFolder(RemotePath path) {
        requireRoom(folders.size(), MAX_OPEN_FOLDERS);
        String handle = Long.toString(++handleCount);
        folders.put(handle, view.list(path));
        return handle;
    }

    private void readFolder(int id, String handle) throws IOException {
        List<PartnerView.Entry> page = Optional.ofNullable(folders.get(handle))
                .orElseThrow(SftpConversation::unknownHandle)
                .get();
        if (page.isEmpty()) {
            replies.status(id, SftpConstants.SSH_FX_EOF, "");
        } else {
            replies.names(id, page, view.user());
        }
    }

    private void perform(int id, SftpAction request) throws IOException, InterruptedException {
        request.run();
        replies.status(id, SftpConstants.SSH_FX_OK, "");
    }

    private void sendHandle(int id, String handle) throws IOException {
        replies.send(SftpConstants.SSH_FXP_HANDLE, id, reply -> reply.putString(handle));
    }

    private void unsupported(int id) throws IOException {
        replies.status(id, SftpConstants.SSH_FX_OP_UNSUPPORTED, "This server only takes uploads.");
    }

    private FileHandle file(String handle) {
        return Optional.ofNullable(files.get(handle)).orElseThrow(SftpConversation::unknownHandle);
    }

    private static RemotePath path(Buffer packet) {
        return RemotePath.parse(packet.getString());
    }

    private static void requireRoom(int open, int max) {
        if (open >= max) {
            throw new ProblemException(
                    ErrorCode.UNAVAILABLE,
                    "This connection already has " + max + " handles of this kind. Close one first.");
        }
    }

    private static ProblemException unknownHandle() {
        return new ProblemException(ErrorCode.BAD_REQUEST, "The handle is not open.");
    }
}
