package dev.cloakroom.client;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.transaction.xa.Xid;

/** An {@link Xid} with value equality. Its text form is used as the {@code xid} of a transaction on the node. */
record BranchId(int format, String global, String branch) implements Xid {
    private static final Pattern TEXT_FORMAT =
            Pattern.compile("xa:(\\p{XDigit}{8}):((?:\\p{XDigit}{2})*):((?:\\p{XDigit}{2})*)");
    private static final HexFormat HEX = HexFormat.of();

    static BranchId of(Xid xid) {
        return new BranchId(
                xid.getFormatId(),
                HEX.formatHex(xid.getGlobalTransactionId()),
                HEX.formatHex(xid.getBranchQualifier()));
    }

    /** Parses the output of {@link #toString}. Returns empty for any other text. */
    static Optional<BranchId> parse(String text) {
        Matcher parts = TEXT_FORMAT.matcher(text);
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

    /** The node stores this text with each prepared transaction, so the format must not change. */
    @Override
    public String toString() {
        return "xa:" + HEX.toHexDigits(format) + ":" + global + ":" + branch;
    }
}
