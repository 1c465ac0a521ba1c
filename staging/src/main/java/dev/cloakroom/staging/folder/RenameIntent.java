package dev.cloakroom.staging.folder;

import dev.cloakroom.spi.io.RelativePath;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import javax.transaction.xa.Xid;

/**
 * A rename of a work file that a branch performs when it commits. Its text form is stored, and must stay readable by
 * every later release.
 *
 * @param fallback the name to use if another program has created the target in the meantime. If the fallback equals the
 *     target, the existing file is replaced
 */
record RenameIntent(BranchId branch, String workFile, RelativePath target, RelativePath fallback) {
    private static final Pattern FORMAT = Pattern.compile(
            "cloakroom-intent 1\nxid (-?\\d+) (\\p{XDigit}*) (\\p{XDigit}*)\nfile ([^/\n]+)\ntarget (.+)\nfallback (.+)\n");

    /** Skips a truncated intent. Only an intent that was never prepared can be truncated. */
    static List<RenameIntent> parse(String text) {
        return FORMAT.matcher(text)
                .results()
                .map(fields -> new RenameIntent(
                        new BranchId(Integer.parseInt(fields.group(1)), fields.group(2), fields.group(3)),
                        fields.group(4),
                        RelativePath.decode(fields.group(5)),
                        RelativePath.decode(fields.group(6))))
                .toList();
    }

    String text() {
        return String.join(
                "\n",
                "cloakroom-intent 1",
                "xid " + branch.format() + " " + branch.transaction() + " " + branch.qualifier(),
                "file " + workFile,
                "target " + target.encoded(),
                "fallback " + fallback.encoded(),
                "");
    }

    /** An {@link Xid} that compares by value. Its parts are in hexadecimal. */
    record BranchId(int format, String transaction, String qualifier) implements Xid {
        static BranchId of(Xid xid) {
            HexFormat hex = HexFormat.of();
            return new BranchId(
                    xid.getFormatId(),
                    hex.formatHex(xid.getGlobalTransactionId()),
                    hex.formatHex(xid.getBranchQualifier()));
        }

        @Override
        public int getFormatId() {
            return format;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return HexFormat.of().parseHex(transaction);
        }

        @Override
        public byte[] getBranchQualifier() {
            return HexFormat.of().parseHex(qualifier);
        }
    }
}
