package dev.cloakroom.connectors.camel.source;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.connectors.camel.CamelFileOperations;
import org.apache.camel.Exchange;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.GenericFileOperationFailedException;
import org.apache.camel.component.file.GenericFileOperations;
import org.apache.camel.component.file.GenericFileProcessStrategy;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Camel process strategy that takes and releases the URI's read lock, and never deletes or moves a file. */
final class ReadLockOnlyStrategy<T> implements GenericFileProcessStrategy<T> {
    private static final Logger LOG = LoggerFactory.getLogger(ReadLockOnlyStrategy.class);

    private final GenericFileProcessStrategy<T> delegate;
    private final FileReadinessCheck<T> readiness;
    private @Nullable CamelFileOperations<T> files;

    private ReadLockOnlyStrategy(GenericFileProcessStrategy<T> delegate, FileReadinessCheck<T> readiness) {
        this.delegate = delegate;
        this.readiness = readiness;
    }

    static <T> ReadLockOnlyStrategy<T> of(GenericFileEndpoint<T> endpoint, FileReadinessCheck<T> readiness)
            throws Exception {
        // Camel chooses the strategy for a URI only when it creates a consumer, and does not expose it.
        @SuppressWarnings("unchecked")
        var delegate = (GenericFileProcessStrategy<T>)
                FieldUtils.readField(endpoint.createConsumer(exchange -> {}), "processStrategy", true);
        return new ReadLockOnlyStrategy<>(delegate, readiness);
    }

    /** Returns the files on the consumer's own connection. It is available from the first poll on. */
    CamelFileOperations<T> files() {
        return requireNonNull(files);
    }

    /** Frees the connection for other commands, even if the download was not read to its end. */
    CamelFileOperations<T> endDownload(Exchange exchange) {
        try {
            files().finishDownload(exchange);
        } catch (GenericFileOperationFailedException e) {
            LOG.debug("The server reports a download that was ended early", e);
        }
        return files();
    }

    @Override
    public void prepareOnStartup(GenericFileOperations<T> operations, GenericFileEndpoint<T> endpoint)
            throws Exception {
        files = new CamelFileOperations<>(endpoint, operations);
        delegate.prepareOnStartup(operations, endpoint);
    }

    @Override
    public boolean begin(
            GenericFileOperations<T> operations,
            GenericFileEndpoint<T> endpoint,
            Exchange exchange,
            GenericFile<T> file)
            throws Exception {
        return readiness.isReady(files(), file) && delegate.begin(operations, endpoint, exchange, file);
    }

    @Override
    public void abort(
            GenericFileOperations<T> operations,
            GenericFileEndpoint<T> endpoint,
            Exchange exchange,
            GenericFile<T> file)
            throws Exception {
        endDownload(exchange);
        delegate.abort(operations, endpoint, exchange, file);
    }

    @Override
    public void commit(
            GenericFileOperations<T> operations,
            GenericFileEndpoint<T> endpoint,
            Exchange exchange,
            GenericFile<T> file)
            throws Exception {
        abort(operations, endpoint, exchange, file);
    }

    @Override
    public void rollback(
            GenericFileOperations<T> operations,
            GenericFileEndpoint<T> endpoint,
            Exchange exchange,
            GenericFile<T> file)
            throws Exception {
        abort(operations, endpoint, exchange, file);
    }
}
