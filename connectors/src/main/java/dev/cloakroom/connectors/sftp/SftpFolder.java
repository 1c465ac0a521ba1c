package dev.cloakroom.connectors.sftp;

import dev.cloakroom.spi.io.RelativePath;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.commons.io.IOUtils;
import org.apache.sshd.sftp.client.SftpClient;
import org.apache.sshd.sftp.client.SftpClient.CloseableHandle;
import org.apache.sshd.sftp.client.SftpClient.OpenMode;
import org.apache.sshd.sftp.client.extensions.openssh.OpenSSHFsyncExtension;
import org.apache.sshd.sftp.client.extensions.openssh.OpenSSHPosixRenameExtension;
import org.apache.sshd.sftp.client.impl.AbstractSftpClient;
import org.apache.sshd.sftp.client.impl.SftpOutputStreamAsync;
import org.apache.sshd.sftp.common.SftpConstants;
import org.apache.sshd.sftp.common.SftpException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A folder on an SFTP server. The names that its methods take are paths relative to it. */
record SftpFolder(SftpClient sftp, String root) {
    /** The largest block that every server accepts in one request. */
    private static final int BLOCK_SIZE = 32 * 1024;

    private static final int MAX_ENTRIES_READ = 50_000;
    private static final int MAX_NAMES_LISTED = 100;
    private static final int MAX_NAME_LENGTH = 1024;
    private static final Logger LOG = LoggerFactory.getLogger(SftpFolder.class);

    /**
     * What exists at a path. {@code UNKNOWN} means that the account may not check, which is usual for an upload-only
     * account.
     */
    enum EntryType {
        NONE,
        FILE,
        FOLDER,
        UNKNOWN;

        boolean exists() {
            return this == FILE || this == FOLDER;
        }
    }

    /** Whether the server has answered that the request failed, so that it is known to have had no effect. */
    static boolean isRejection(IOException failure) {
        return failure instanceof SftpException e
                && e.getStatus() != SftpConstants.SSH_FX_NO_CONNECTION
                && e.getStatus() != SftpConstants.SSH_FX_CONNECTION_LOST;
    }

    static boolean isDeniedOrUnsupported(IOException failure) {
        return failure instanceof SftpException e
                && (e.getStatus() == SftpConstants.SSH_FX_PERMISSION_DENIED
                        || e.getStatus() == SftpConstants.SSH_FX_OP_UNSUPPORTED);
    }

    boolean isMissing() throws IOException {
        return entryAt(root) == EntryType.NONE;
    }

    EntryType entryType(RelativePath target) throws IOException {
        return entryAt(path(target.toString()));
    }

    /** Lists a limited number of the names that have the prefix. Only the start of a very large folder is read. */
    List<String> listNames(String prefix) throws IOException {
        try (CloseableHandle folder = sftp.openDir(root)) {
            return StreamSupport.stream(sftp.listDir(folder).spliterator(), false)
                    .limit(MAX_ENTRIES_READ)
                    .map(SftpClient.DirEntry::getFilename)
                    .filter(name -> name.startsWith(prefix) && name.length() <= MAX_NAME_LENGTH && !name.contains("/"))
                    .limit(MAX_NAMES_LISTED)
                    .toList();
        }
    }

    /** Creates a file that must not exist yet. */
    CloseableHandle create(String name) throws IOException {
        return sftp.open(path(name), OpenMode.Write, OpenMode.Create, OpenMode.Exclusive);
    }

    /**
     * Writes a new file, syncs it if the server supports that, and closes it. All of this uses one handle, because some
     * servers do not allow a file to be opened twice.
     */
    void write(String name, CloseableHandle file, InputStream bytes) throws IOException {
        try (file) {
            try (OutputStream out =
                    new SftpOutputStreamAsync((AbstractSftpClient) sftp, BLOCK_SIZE, path(name), file, false)) {
                bytes.transferTo(out);
            }
            OpenSSHFsyncExtension extension = sftp.getExtension(OpenSSHFsyncExtension.class);
            if (extension.isSupported()) {
                extension.fsync(file);
            }
        }
    }

    /** Fails if the server reports another size. If it reports none, its acknowledgements of the writes are trusted. */
    void checkSize(String name, long size) throws IOException {
        Optional<Long> stored;
        try {
            stored = Optional.of(sftp.stat(path(name)))
                    .filter(attributes -> attributes.getFlags().contains(SftpClient.Attribute.Size))
                    .map(SftpClient.Attributes::getSize);
        } catch (SftpException e) {
            if (!isDeniedOrUnsupported(e)) {
                throw e;
            }
            stored = Optional.empty();
        }
        if (stored.isPresent() && stored.get() != size) {
            throw new IOException("The server kept " + stored.get() + " of " + size + " bytes");
        }
    }

    /** Reads a file back. Returns false if it has different content, is missing, or may not be read. */
    boolean hasContent(String name, InputStream expected) throws IOException {
        try (InputStream stored = openIfReadable(name).orElse(null)) {
            return stored != null && IOUtils.contentEquals(expected, stored);
        } catch (IOException e) {
            if (isRejection(e)) {
                return false;
            }
            throw e;
        }
    }

    /** Returns empty if the file is missing, or may not be read. */
    Optional<InputStream> openIfReadable(String name) throws IOException {
        try {
            return Optional.of(sftp.read(path(name), BLOCK_SIZE));
        } catch (IOException e) {
            if (isRejection(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Renames a file. The protocol says that this fails if the new name exists, but some servers replace the file. */
    void rename(String from, String to) throws IOException {
        sftp.rename(path(from), path(to));
    }

    /** Replaces a file that may exist, in one step where the server can. */
    void renameOver(String from, String to) throws IOException {
        OpenSSHPosixRenameExtension extension = sftp.getExtension(OpenSSHPosixRenameExtension.class);
        if (extension.isSupported()) {
            extension.posixRename(path(from), path(to));
        } else {
            remove(to);
            rename(from, to);
        }
    }

    /** Deletes a file. Returns false if it is missing, or may not be deleted. */
    boolean remove(String name) throws IOException {
        try {
            sftp.remove(path(name));
            return true;
        } catch (IOException e) {
            if (isRejection(e)) {
                return false;
            }
            throw e;
        }
    }

    /**
     * Creates the target's parent folders. A failure is only logged: another delivery may have just created the folder,
     * and the next step fails if it is really missing.
     */
    void createSubfolders(RelativePath target) throws IOException {
        for (int depth = 1; depth < target.segments().size(); depth++) {
            String subfolder = path(String.join("/", target.segments().subList(0, depth)));
            if (!entryAt(subfolder).exists()) {
                try {
                    sftp.mkdir(subfolder);
                } catch (SftpException e) {
                    LOG.debug("{} was not created", subfolder, e);
                }
            }
        }
    }

    private EntryType entryAt(String path) throws IOException {
        try {
            return sftp.stat(path).isDirectory() ? EntryType.FOLDER : EntryType.FILE;
        } catch (SftpException e) {
            if (e.getStatus() == SftpConstants.SSH_FX_NO_SUCH_FILE
                    || e.getStatus() == SftpConstants.SSH_FX_NO_SUCH_PATH) {
                return EntryType.NONE;
            }
            if (isDeniedOrUnsupported(e)) {
                return EntryType.UNKNOWN;
            }
            throw e;
        }
    }

    private String path(String name) {
        return root + (root.endsWith("/") ? "" : "/") + name;
    }
}
