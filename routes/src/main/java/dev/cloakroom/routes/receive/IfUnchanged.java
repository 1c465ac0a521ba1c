package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.GenericFileOperations;
import org.apache.camel.component.file.GenericFileProcessStrategy;
import org.apache.camel.component.file.remote.FtpConstants;
import org.apache.camel.component.file.remote.SftpRemoteFile;
import org.apache.camel.util.FileUtil;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.net.ftp.FTPFile;

/** Has Camel delete or move a file only if it is still the one that was read. Left alone, it goes by the name. */
record IfUnchanged<T>(GenericFileProcessStrategy<T> usual) implements GenericFileProcessStrategy<T> {
    /** Takes effect when the endpoint makes its consumer. */
    static <T> void guard(GenericFileEndpoint<T> endpoint) throws Exception {
        // Camel works out the strategy that a URI asks for only as it makes a consumer, and shows it to nobody.
        @SuppressWarnings("unchecked")
        var usual = (GenericFileProcessStrategy<T>)
                FieldUtils.readField(endpoint.createConsumer(exchange -> {}), "processStrategy", true);
        endpoint.setProcessStrategy(new IfUnchanged<>(usual));
    }

    @Override
    public void commit(
            GenericFileOperations<T> operations,
            GenericFileEndpoint<T> endpoint,
            Exchange exchange,
            GenericFile<T> file)
            throws Exception {
        operations.releaseRetrievedFileResources(exchange);
        exchange.getIn().removeHeader(FtpConstants.REMOTE_FILE_INPUT_STREAM);
        boolean unchanged = file.getFile() instanceof File local
                ? isSame(file, local.length(), local.lastModified())
                : Stream.of(operations.listFiles(
                                requireNonNullElse(FileUtil.onlyPath(file.getAbsoluteFilePath()), ".")))
                        .anyMatch(listed -> isSame(file, listed));
        if (unchanged) {
            usual.commit(operations, endpoint, exchange, file);
        } else {
            usual.abort(operations, endpoint, exchange, file);
        }
    }

    @Override
    public void prepareOnStartup(GenericFileOperations<T> operations, GenericFileEndpoint<T> endpoint)
            throws Exception {
        usual.prepareOnStartup(operations, endpoint);
    }

    @Override
    public boolean begin(
            GenericFileOperations<T> operations,
            GenericFileEndpoint<T> endpoint,
            Exchange exchange,
            GenericFile<T> file)
            throws Exception {
        return usual.begin(operations, endpoint, exchange, file);
    }

    @Override
    public void abort(
            GenericFileOperations<T> operations,
            GenericFileEndpoint<T> endpoint,
            Exchange exchange,
            GenericFile<T> file)
            throws Exception {
        usual.abort(operations, endpoint, exchange, file);
    }

    @Override
    public void rollback(
            GenericFileOperations<T> operations,
            GenericFileEndpoint<T> endpoint,
            Exchange exchange,
            GenericFile<T> file)
            throws Exception {
        usual.rollback(operations, endpoint, exchange, file);
    }

    private static boolean isSame(GenericFile<?> read, Object listed) {
        if (listed instanceof SftpRemoteFile<?> sftp) {
            return sftp.getFilename().equals(read.getFileNameOnly())
                    && isSame(read, sftp.getFileLength(), sftp.getLastModified());
        }
        return listed instanceof FTPFile ftp
                && ftp.getName().equals(read.getFileNameOnly())
                && isSame(
                        read,
                        ftp.getSize(),
                        ftp.getTimestamp() == null ? 0 : ftp.getTimestamp().getTimeInMillis());
    }

    private static boolean isSame(GenericFile<?> read, long length, long modified) {
        return read.getFileLength() == length && read.getLastModified() == modified;
    }
}
