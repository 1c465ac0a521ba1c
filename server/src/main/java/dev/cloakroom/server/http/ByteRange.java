package dev.cloakroom.server.http;

import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The bytes from {@code first} to {@code last}, inclusive. */
record ByteRange(long first, long last) {
    private static final Pattern FORM = Pattern.compile("(?i)bytes=(?:(\\d+)-(\\d*)|-(\\d+))");

    /**
     * Parses a {@code Range} header. Returns empty where RFC 9110 allows the server to send the whole payload instead.
     */
    static Optional<ByteRange> parse(String header, long size) {
        Matcher parts = FORM.matcher(header);
        if (!parts.matches()) {
            return Optional.empty();
        }
        if (parts.group(3) != null) {
            return Optional.of(new ByteRange(Math.max(0, size - number(parts.group(3))), size - 1));
        }
        long first = number(parts.group(1));
        long last = parts.group(2).isEmpty() ? Long.MAX_VALUE : number(parts.group(2));
        return last < first ? Optional.empty() : Optional.of(new ByteRange(first, Math.min(last, size - 1)));
    }

    /** Zero or less if the range lies outside the payload. */
    long length() {
        return last - first + 1;
    }

    private static long number(String digits) {
        return new BigInteger(digits).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }
}
