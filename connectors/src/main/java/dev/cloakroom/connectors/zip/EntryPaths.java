package dev.cloakroom.connectors.zip;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.commons.compress.archivers.zip.UnicodePathExtraField;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;

/** Decodes the paths in a ZIP archive, whose encoding depends on the program that wrote it. */
final class EntryPaths {
    /** The encoding that the format prescribes, and that Windows uses in English. */
    static final Charset DEFAULT_CHARSET = Charset.forName("IBM437");

    private EntryPaths() {}

    /** Returns the path with forward slashes. Older Windows programs write backslashes. */
    static String of(ZipArchiveEntry entry) {
        byte[] raw = entry.getRawName();
        CRC32 checksum = new CRC32();
        checksum.update(raw);
        if (entry.getExtraField(UnicodePathExtraField.UPATH_ID) instanceof UnicodePathExtraField unicode
                && unicode.getNameCRC32() == checksum.getValue()) {
            raw = unicode.getUnicodeName();
        }
        // Linux and macOS write UTF-8 without declaring it. Text in another encoding is almost never valid UTF-8.
        String asUtf8 = new String(raw, UTF_8);
        return (Arrays.equals(asUtf8.getBytes(UTF_8), raw) ? asUtf8 : new String(raw, DEFAULT_CHARSET))
                .replace('\\', '/');
    }

    /** Whether this is a folder, or metadata that macOS adds when it compresses one. */
    static boolean isIgnored(String path) {
        return path.endsWith("/") || path.startsWith("__MACOSX/") || ("/" + path).endsWith("/.DS_Store");
    }
}
