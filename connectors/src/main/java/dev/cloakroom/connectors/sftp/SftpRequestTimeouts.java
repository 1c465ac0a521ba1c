package dev.cloakroom.connectors.sftp;

import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.IdleTimeoutRunner;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;

/**
 * Runs SFTP requests on other threads, under the outlet's idle timeout. A {@link DeliveryException} means that they
 * have stalled.
 */
final class SftpRequestTimeouts {
    private final IdleTimeoutRunner runner;

    SftpRequestTimeouts(IdleTimeoutRunner runner) {
        this.runner = runner;
    }

    <T> T call(IOSupplier<T> request) throws IOException, DeliveryException {
        return call(InputStream.nullInputStream(), unused -> request.get());
    }

    /** Each read from the payload restarts the timeout. */
    <T> T call(InputStream payload, IOFunction<InputStream, T> requests) throws IOException, DeliveryException {
        return runner.call(payload, requests);
    }

    void run(IORunnable requests) throws IOException, DeliveryException {
        transfer(InputStream.nullInputStream(), unused -> requests.run());
    }

    /** Each read from the payload restarts the timeout. */
    void transfer(InputStream payload, IOConsumer<InputStream> requests) throws IOException, DeliveryException {
        call(payload, bytes -> {
            requests.accept(bytes);
            return true;
        });
    }
}
