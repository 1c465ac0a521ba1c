package dev.cloakroom.camel;

import dev.cloakroom.client.PolledDelivery;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;
import org.jspecify.annotations.Nullable;

/**
 * The payload as the body of an exchange. Camel would copy an ordinary stream into memory, so that a route can read it
 * twice. This one downloads the payload again instead.
 */
final class PayloadBody extends InputStream implements StreamCache {
    private final PolledDelivery delivery;
    private @Nullable InputStream download;
    private long position;

    PayloadBody(PolledDelivery delivery) {
        this.delivery = delivery;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (download == null) {
            download = new BufferedInputStream(delivery.openPayload());
        }
        int count = download.read(buffer, offset, length);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public void reset() {
        try (InputStream unused = download) {
            download = null;
            position = 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        reset();
    }

    @Override
    public void writeTo(OutputStream out) throws IOException {
        transferTo(out);
    }

    @Override
    public StreamCache copy(Exchange exchange) {
        return new PayloadBody(delivery);
    }

    @Override
    public boolean inMemory() {
        return false;
    }

    @Override
    public long length() {
        return delivery.placeholder().size();
    }

    @Override
    public long position() {
        return position;
    }
}
