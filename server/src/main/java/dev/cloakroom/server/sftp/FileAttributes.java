package dev.cloakroom.server.sftp;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.apache.sshd.common.util.buffer.Buffer;
import org.apache.sshd.sftp.common.SftpConstants;
import org.jspecify.annotations.Nullable;

/** The attributes that a client sets, in version 3 of SFTP. Owners and permissions are ignored. */
record FileAttributes(@Nullable Long size, @Nullable Instant modifiedAt) {
    /** A file is shown as writable but not readable, because its payload cannot be read back. */
    private static final int FILE_MODE = SftpConstants.S_IFREG | SftpConstants.S_IWUSR;

    private static final int FOLDER_MODE =
            SftpConstants.S_IFDIR | SftpConstants.S_IRUSR | SftpConstants.S_IWUSR | SftpConstants.S_IXUSR;
    private static final DateTimeFormatter LISTED_TIME =
            DateTimeFormatter.ofPattern("MMM ppd HH:mm", Locale.ROOT).withZone(ZoneOffset.UTC);

    static FileAttributes read(Buffer packet) {
        int flags = packet.getInt();
        Long size = (flags & SftpConstants.SSH_FILEXFER_ATTR_SIZE) == 0 ? null : packet.getLong();
        if ((flags & SftpConstants.SSH_FILEXFER_ATTR_UIDGID) != 0) {
            packet.getLong();
        }
        if ((flags & SftpConstants.SSH_FILEXFER_ATTR_PERMISSIONS) != 0) {
            packet.getInt();
        }
        if ((flags & SftpConstants.SSH_FILEXFER_ATTR_ACMODTIME) == 0) {
            return new FileAttributes(size, null);
        }
        packet.getInt();
        return new FileAttributes(size, Instant.ofEpochSecond(packet.getUInt()));
    }

    static void write(PartnerView.Entry entry, Buffer packet) {
        packet.putInt(SftpConstants.SSH_FILEXFER_ATTR_SIZE
                | SftpConstants.SSH_FILEXFER_ATTR_PERMISSIONS
                | SftpConstants.SSH_FILEXFER_ATTR_ACMODTIME);
        packet.putLong(entry.size());
        packet.putInt(entry.isFolder() ? FOLDER_MODE : FILE_MODE);
        packet.putUInt(entry.modifiedAt().getEpochSecond());
        packet.putUInt(entry.modifiedAt().getEpochSecond());
    }

    /** Returns the line that {@code ls -l} would show, which clients print and parse. */
    static String listingLine(PartnerView.Entry entry, String user) {
        return String.format(
                Locale.ROOT,
                "%s    1 %-8s %-8s %12d %s %s",
                entry.isFolder() ? "drwx------" : "--w-------",
                user,
                user,
                entry.size(),
                LISTED_TIME.format(entry.modifiedAt()),
                entry.name());
    }
}
