package dev.cloakroom.server.http;

import dev.cloakroom.spi.io.Failures;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IOSupplier;

/**
 * A request's body. It is opened on the first read, because opening it sends {@code 100 Continue} to a client that
 * waits for it. A read failure is reported as the sender's error, so that it is not mistaken for a store failure.
 */
final class RequestBodyStream extends InputStream {
    private final IOSupplier<InputStream> source;

    RequestBodyStream(IOSupplier<InputStream> source) {
        this.source = source;
    }

    /** Returns a stream that fails as soon as the caller loses its access. */
    static RequestBodyStream of(Context context) {
        RequestAccess access = AuthFilter.access(context);
        return new RequestBodyStream(() -> {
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
            InputStream body = source.get();
            int count = body.read(bytes, offset, length);
            // Jetty returns one network buffer at a time. Whatever else has arrived is added, because larger writes
            // cost less.
            while (count > 0 && count < length && body.available() > 0) {
                count += body.read(bytes, offset + count, length - count);
            }
            return count;
        } catch (IOException e) {
            throw Requests.badRequest("The upload was cut short or stalled: " + Failures.describe(e) + ".");
        }
    }
}
