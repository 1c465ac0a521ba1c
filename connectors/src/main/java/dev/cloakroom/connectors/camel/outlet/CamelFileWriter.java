package dev.cloakroom.connectors.camel.outlet;

import dev.cloakroom.connectors.camel.CamelFileOperations;
import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.component.file.FileEndpoint;
import org.apache.camel.component.file.FileOperations;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.GenericFileOperationFailedException;
import org.apache.camel.component.file.GenericFileProducer;
import org.apache.camel.component.file.remote.RemoteFileEndpoint;
import org.apache.camel.util.FileUtil;
import org.apache.commons.io.IOUtils;

/** Writes files through a Camel {@code file}, {@code ftp}, {@code ftps} or {@code sftp} producer. */
final class CamelFileWriter<T> {
    /** Camel has no exception class or code for this failure. Its text is never translated. */
    private static final String ALREADY_EXISTS = "File already exist: ";

    private final CamelUri uri;
    private final GenericFileEndpoint<T> endpoint;
    private final ProducerTemplate connectionPool;
    private final GenericFileProducer<?> producer;
    private final Set<String> reserved = new HashSet<>();

    CamelFileWriter(CamelUri uri, GenericFileEndpoint<T> endpoint, ProducerTemplate connectionPool) {
        this.uri = uri;
        this.endpoint = endpoint;
        this.connectionPool = connectionPool;
        try {
            this.producer = endpoint instanceof FileEndpoint local ? syncingProducer(local) : endpoint.createProducer();
        } catch (Exception e) {
            throw new IllegalArgumentException("Camel rejects " + uri + ": " + uri.describe(e));
        }
    }

    /** Waits until no other thread writes the same file, since Camel's check and its rename are separate steps. */
    ReservedFile reserve(Map<String, Object> headers) throws DeliveryException {
        Exchange exchange = endpoint.createExchange();
        exchange.getIn().getHeaders().putAll(headers);
        String path;
        try {
            path = producer.createFileName(exchange);
        } catch (RuntimeException e) {
            throw DeliveryException.permanent("bad-data", "Camel rejects the file's name: " + uri.describe(e) + ".");
        }
        synchronized (reserved) {
            try {
                while (!reserved.add(path)) {
                    reserved.wait();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("The node is stopping", e);
            }
        }
        return new ReservedFile(exchange, path);
    }

    private static GenericFileProducer<?> syncingProducer(FileEndpoint endpoint) throws Exception {
        var producer = endpoint.createProducer();
        producer.setOperations(new SyncedFileOperations(endpoint));
        producer.start();
        return producer;
    }

    /** A file path that is reserved for one writer until it is closed. */
    final class ReservedFile implements AutoCloseable {
        private final Exchange exchange;
        private final String path;
        private volatile boolean alreadyExisted;

        private ReservedFile(Exchange exchange, String path) {
            this.exchange = exchange;
            this.path = path;
        }

        void write(InputStream content) throws Exception {
            exchange.getIn().setBody(content);
            if (endpoint instanceof FileEndpoint) {
                producer.process(exchange);
            } else {
                connectionPool.send(endpoint, exchange);
            }
            Exception failure = exchange.getException();
            alreadyExisted = failure instanceof GenericFileOperationFailedException
                    && String.valueOf(failure.getMessage()).startsWith(ALREADY_EXISTS + path);
            if (failure != null && !alreadyExisted) {
                throw RuntimeCamelException.wrapRuntimeCamelException(failure);
            }
        }

        /** Whether {@link #write} found an existing file with this name, and left it unchanged. */
        boolean alreadyExisted() {
            return alreadyExisted;
        }

        /** Deletes the temporary file, and fails unless the existing file has exactly this content. */
        void requireSameBytes(InputStream content) throws Exception {
            // The outlet's own endpoint would download the file into memory.
            try (CamelContext camel = CamelUri.newContext()) {
                camel.start();
                CamelFileOperations<?> files = camel.getEndpoint(uri.text()) instanceof RemoteFileEndpoint<?> server
                        ? streaming(server)
                        : new CamelFileOperations<>(
                                (FileEndpoint) endpoint, new FileOperations((FileEndpoint) endpoint));
                Closeable connection = files.connect();
                try (connection) {
                    files.operations().deleteFile(producer.createTempFileName(exchange, path));
                    if (!hasContent(files, content)) {
                        throw DeliveryException.retryable(
                                "file-exists",
                                "Another file named " + Json.write(FileUtil.stripPath(path)) + " exists at " + uri
                                        + ". Remove it, or set fileName or fileExist in the outlet's uri.");
                    }
                    if (endpoint.getDoneFileName() != null) {
                        // The earlier attempt may have ended before it wrote the done file, which the receiver waits
                        // for.
                        throw DeliveryException.retryable(
                                "file-exists",
                                "The file " + Json.write(FileUtil.stripPath(path)) + " already exists at " + uri
                                        + ", but may lack its done file. Remove it,"
                                        + " or terminate this delivery if the done file is there.");
                    }
                }
            }
            if (endpoint instanceof FileEndpoint) {
                // The attempt that wrote it may have crashed before its last sync.
                DurableFiles.sync(Path.of(path));
                DurableFiles.sync(Path.of(path).toAbsolutePath().resolveSibling("."));
            }
        }

        @Override
        public void close() {
            synchronized (reserved) {
                reserved.remove(path);
                reserved.notifyAll();
            }
        }

        private boolean hasContent(CamelFileOperations<?> files, InputStream content) throws IOException {
            InputStream existing = files.open(path);
            try {
                return IOUtils.contentEquals(existing, content);
            } finally {
                // An FTP server reports a download that was ended early as a failure.
                IOUtils.closeQuietly(existing);
            }
        }

        private static <F> CamelFileOperations<F> streaming(RemoteFileEndpoint<F> server) throws Exception {
            server.getConfiguration().setStreamDownload(true);
            server.getConfiguration().setStepwise(false);
            return new CamelFileOperations<>(server, server.createRemoteFileOperations());
        }
    }
}
