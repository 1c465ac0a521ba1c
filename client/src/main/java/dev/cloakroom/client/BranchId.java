package dev.cloakroom.client;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.transaction.xa.Xid;

/** An {@link Xid} that can be compared, and written as the {@code xid} of a node's transaction. */
record BranchId(int format, String global, String branch) implements Xid {
    private static final Pattern FORM =
            Pattern.compile("xa:(\\p{XDigit}{8}):((?:\\p{XDigit}{2})*):((?:\\p{XDigit}{2})*)");
    private static final HexFormat HEX = HexFormat.of();

    static BranchId of(Xid xid) {
        return new BranchId(
                xid.getFormatId(),
                HEX.formatHex(xid.getGlobalTransactionId()),
                HEX.formatHex(xid.getBranchQualifier()));
    }

    /** Empty if the text is not what {@link #toString} writes. */
    static Optional<BranchId> parse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches()
                ? Optional.of(new BranchId(HexFormat.fromHexDigits(parts.group(1)), parts.group(2), parts.group(3)))
                : Optional.empty();
    }

    @Override
    public int getFormatId() {
        return format;
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return HEX.parseHex(global);
    }

    @Override
    public byte[] getBranchQualifier() {
        return HEX.parseHex(branch);
    }

    /** Prepared transactions bear it, so its form is fixed. */
    @Override
    public String toString() {
        return "xa:" + HEX.toHexDigits(format) + ":" + global + ":" + branch;
    }
}
