package dev.cloakroom.routes.outlet;

import dev.cloakroom.staging.folder.Target;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.sshd.sftp.client.SftpClient;
import org.apache.sshd.sftp.client.SftpClient.OpenMode;
import org.apache.sshd.sftp.client.extensions.openssh.OpenSSHFsyncExtension;
import org.apache.sshd.sftp.client.extensions.openssh.OpenSSHPosixRenameExtension;
import org.apache.sshd.sftp.common.SftpConstants;
import org.apache.sshd.sftp.common.SftpException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A folder on an SFTP server. */
record RemoteFolder(SftpClient sftp, String root) {
    /** The most that every server takes in one request. */
    private static final int BLOCK = 32 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(RemoteFolder.class);

    boolean isMissing() throws IOException {
        return !exists(root);
    }

    boolean contains(Target target) throws IOException {
        return exists(path(target.toString()));
    }

    List<String> names(String prefix) throws IOException {
        return StreamSupport.stream(sftp.readDir(root).spliterator(), false)
                .map(SftpClient.DirEntry::getFilename)
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    /** Writes a new file, and has the server sync it if it can. */
    void write(String name, InputStream bytes, long size) throws IOException {
        try (OutputStream file = sftp.write(path(name), BLOCK, OpenMode.Write, OpenMode.Create, OpenMode.Truncate)) {
            bytes.transferTo(file);
        }
        OpenSSHFsyncExtension extension = sftp.getExtension(OpenSSHFsyncExtension.class);
        if (extension.isSupported()) {
            try (SftpClient.CloseableHandle file = sftp.open(path(name), OpenMode.Write)) {
                extension.fsync(file);
            }
        }
        long stored = sftp.stat(path(name)).getSize();
        if (stored != size) {
            throw new IOException("The server kept " + stored + " of " + size + " bytes");
        }
    }

    /** False if the name is taken. */
    boolean renameIfFree(String name, Target target) throws IOException {
        if (contains(target)) {
            return false;
        }
        createSubfolders(target);
        sftp.rename(path(name), path(target.toString()));
        return true;
    }

    /** Replaces a file, in one step where the server can. False if a folder has the name. */
    boolean renameOver(String name, Target target) throws IOException {
        if (renameIfFree(name, target)) {
            return true;
        }
        String destination = path(target.toString());
        if (sftp.stat(destination).isDirectory()) {
            return false;
        }
        OpenSSHPosixRenameExtension extension = sftp.getExtension(OpenSSHPosixRenameExtension.class);
        if (extension.isSupported()) {
            extension.posixRename(path(name), destination);
        } else {
            sftp.remove(destination);
            sftp.rename(path(name), destination);
        }
        return true;
    }

    void removeIfPossible(String name) {
        try {
            sftp.remove(path(name));
        } catch (IOException e) {
            LOG.debug("{} is left to a later attempt", name, e);
        }
    }

    private void createSubfolders(Target target) throws IOException {
        for (int depth = 1; depth < target.segments().size(); depth++) {
            String subfolder = path(String.join("/", target.segments().subList(0, depth)));
            if (!exists(subfolder)) {
                sftp.mkdir(subfolder);
            }
        }
    }

    private boolean exists(String path) throws IOException {
        try {
            sftp.stat(path);
            return true;
        } catch (SftpException e) {
            if (e.getStatus() == SftpConstants.SSH_FX_NO_SUCH_FILE
                    || e.getStatus() == SftpConstants.SSH_FX_NO_SUCH_PATH) {
                return false;
            }
            throw e;
        }
    }

    private String path(String name) {
        return root + (root.endsWith("/") ? "" : "/") + name;
    }
}
