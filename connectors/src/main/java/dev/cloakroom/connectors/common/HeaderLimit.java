package dev.cloakroom.connectors.common;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Limits what a library reads while it parses headers, because it keeps all of that in memory. */
public final class HeaderLimit extends ProxyInputStream {
    private static final int MAX_BYTES = 1 << 20;

    private long remaining = MAX_BYTES;

    /** The stream starts with the limit in force. */
    public HeaderLimit(InputStream bytes) {
        super(bytes);
    }

    /** Allows one more MiB from now on. */
    public void restart() {
        remaining = MAX_BYTES;
    }

    /** Allows any number of bytes until the next {@link #restart}. */
    public void lift() {
        remaining = Long.MAX_VALUE;
    }

    @Override
    protected void afterRead(int count) throws IOException {
        remaining -= Math.max(0, count);
        if (remaining < 0) {
            throw new IOException("its headers have over " + (MAX_BYTES >> 20) + " MiB");
        }
    }
}
