package dev.cloakroom.server.http;

import dev.cloakroom.routes.Faults;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IOSupplier;

/**
 * A request's body. It is opened by the first read, since that tells a sender who waits with {@code Expect} to go on.
 * A failure to read is the sender's, and must not pass for one of the store.
 */
final class Body extends InputStream {
    private final IOSupplier<InputStream> source;

    Body(IOSupplier<InputStream> source) {
        this.source = source;
    }

    /** It fails once the caller has lost its access. */
    static Body of(Context context) {
        RequestAccess access = Gate.access(context);
        return new Body(() -> {
            access.recheck();
            return context.req().getInputStream();
        });
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
        try {
            return source.get().read(bytes, offset, length);
        } catch (IOException e) {
            throw Requests.bad("The upload was cut short or stalled: " + Faults.describe(e) + ".");
        }
    }
}
