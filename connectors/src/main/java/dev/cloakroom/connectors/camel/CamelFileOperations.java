package dev.cloakroom.connectors.camel;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.source.FileVersion;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.GenericFileOperations;
import org.apache.camel.component.file.remote.FtpConstants;
import org.apache.camel.component.file.remote.RemoteFileEndpoint;
import org.apache.camel.component.file.remote.RemoteFileOperations;
import org.apache.camel.component.file.remote.SftpRemoteFile;
import org.apache.camel.util.FileUtil;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.net.ftp.FTPFile;

/**
 * Gives access to the files of a Camel {@code file}, {@code ftp}, {@code ftps} or {@code sftp} endpoint. It is not
 * thread-safe.
 */
public record CamelFileOperations<T>(GenericFileEndpoint<T> endpoint, GenericFileOperations<T> operations) {
    /** Logs in if there is no connection. Closing the result disconnects only if this call made the connection. */
    public Closeable connect() throws IOException {
        if (operations instanceof RemoteFileOperations<T> server && !server.isConnected()) {
            if (!server.connect(((RemoteFileEndpoint<T>) endpoint).getConfiguration(), null)) {
                throw new IOException("The login failed");
            }
            return server::disconnect;
        }
        return () -> {};
    }

    /** Returns the file's size and modification time, or empty if there is no such file. */
    public Optional<FileVersion> version(String path) throws IOException {
        if (isLocal()) {
            File file = new File(path);
            return DurableFiles.attributes(file.toPath())
                    .map(found -> new FileVersion(file.length(), file.lastModified()));
        }
        String name = FileUtil.stripPath(path);
        return Stream.of(operations.listFiles(requireNonNullElse(FileUtil.onlyPath(path), ".")))
                .flatMap(listed -> versionOf(listed, name).stream())
                .findFirst();
    }

    /**
     * The stream must be closed before the next operation. Closing it fails if the server reports a failed transfer.
     */
    public InputStream open(String path) throws IOException {
        if (isLocal()) {
            return Files.newInputStream(Path.of(path));
        }
        GenericFile<T> file = operations.newGenericFile();
        file.setRelativeFilePath(FileUtil.stripPath(path));
        Exchange exchange = endpoint.createExchange();
        exchange.setProperty(ExchangePropertyKey.FILE_EXCHANGE_FILE, file);
        if (!operations.retrieveFile(path, exchange, -1)) {
            throw new IOException("The server does not allow reading " + path);
        }
        return new ProxyInputStream(
                exchange.getContext().getTypeConverter().convertTo(InputStream.class, exchange, file.getBody())) {
            @Override
            public void close() throws IOException {
                super.close();
                finishDownload(exchange);
                if (file.getBody() instanceof File downloaded) {
                    Files.deleteIfExists(downloaded.toPath());
                }
            }
        };
    }

    /** Ends the exchange's download. A second call does nothing, whereas Camel would wait for a second reply. */
    public void finishDownload(Exchange exchange) {
        try {
            operations.releaseRetrievedFileResources(exchange);
        } finally {
            exchange.getIn().removeHeader(FtpConstants.REMOTE_FILE_INPUT_STREAM);
        }
    }

    public void rename(String from, String to) throws IOException {
        if (!operations.renameFile(from, to)) {
            throw new IOException("Renaming " + from + " to " + to + " was refused");
        }
    }

    /** Creates the target's folder, and then calls {@link #rename}. */
    public void move(String from, String to) throws IOException {
        String folder = FileUtil.onlyPath(to);
        if (folder != null) {
            operations.buildDirectory(folder, endpoint.isAbsolute(to));
        }
        rename(from, to);
    }

    public void delete(String path) throws IOException {
        if (!operations.deleteFile(path)) {
            throw new IOException("Deleting " + path + " was refused");
        }
    }

    private boolean isLocal() {
        return !(operations instanceof RemoteFileOperations<T>);
    }

    private static Optional<FileVersion> versionOf(Object listed, String name) {
        if (listed instanceof SftpRemoteFile<?> sftp && sftp.getFilename().equals(name)) {
            return Optional.of(new FileVersion(sftp.getFileLength(), sftp.getLastModified()));
        }
        if (listed instanceof FTPFile ftp && name.equals(FileUtil.stripPath(ftp.getName()))) {
            return Optional.of(new FileVersion(
                    ftp.getSize(),
                    ftp.getTimestamp() == null ? 0 : ftp.getTimestamp().getTimeInMillis()));
        }
        return Optional.empty();
    }
}
