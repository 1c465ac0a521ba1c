package dev.cloakroom.e2e;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.apache.ftpserver.ConnectionConfigFactory;
import org.apache.ftpserver.DataConnectionConfigurationFactory;
import org.apache.ftpserver.FtpServer;
import org.apache.ftpserver.FtpServerFactory;
import org.apache.ftpserver.ftplet.DefaultFtpReply;
import org.apache.ftpserver.ftplet.DefaultFtplet;
import org.apache.ftpserver.ftplet.FtpException;
import org.apache.ftpserver.ftplet.FtpRequest;
import org.apache.ftpserver.ftplet.FtpSession;
import org.apache.ftpserver.ftplet.FtpletResult;
import org.apache.ftpserver.listener.Listener;
import org.apache.ftpserver.listener.ListenerFactory;
import org.apache.ftpserver.ssl.SslConfigurationFactory;
import org.apache.ftpserver.usermanager.impl.BaseUser;
import org.apache.ftpserver.usermanager.impl.WritePermission;

/** Apache FtpServer on loopback. With a key store it also speaks FTPS. */
final class LocalFtpServer implements AutoCloseable {
    static final String PASSWORD = "ftp-secret";

    final Path root;

    /** Is called with each command line before it runs, and may block. If it returns false, the reply is 550. */
    volatile Predicate<String> allows = command -> true;

    private final FtpServer server;
    private final Listener listener;

    LocalFtpServer(Path root, Path keyStore) throws Exception {
        this.root = Files.createDirectories(root);
        ListenerFactory listeners = new ListenerFactory();
        listeners.setServerAddress("127.0.0.1");
        listeners.setPort(0);
        DataConnectionConfigurationFactory data = new DataConnectionConfigurationFactory();
        data.setPassiveAddress("127.0.0.1");
        listeners.setDataConnectionConfiguration(data.createDataConnectionConfiguration());
        if (keyStore != null) {
            SslConfigurationFactory tls = new SslConfigurationFactory();
            tls.setKeystoreFile(keyStore.toFile());
            tls.setKeystorePassword(PASSWORD);
            listeners.setSslConfiguration(tls.createSslConfiguration());
        }
        listener = listeners.createListener();
        FtpServerFactory factory = new FtpServerFactory();
        factory.addListener("default", listener);
        ConnectionConfigFactory connections = new ConnectionConfigFactory();
        connections.setMaxLogins(100);
        factory.setConnectionConfig(connections.createConnectionConfig());
        BaseUser user = new BaseUser();
        user.setName("acme");
        user.setPassword(PASSWORD);
        user.setHomeDirectory(root.toString());
        user.setAuthorities(List.of(new WritePermission()));
        factory.getUserManager().save(user);
        factory.getFtplets().put("rules", new DefaultFtplet() {
            @Override
            public FtpletResult beforeCommand(FtpSession session, FtpRequest request) throws FtpException {
                if (allows.test(request.getRequestLine())) {
                    return FtpletResult.DEFAULT;
                }
                session.write(new DefaultFtpReply(550, "Not allowed"));
                return FtpletResult.SKIP;
            }
        });
        server = factory.createServer();
        server.start();
    }

    /** Creates a folder, and returns its Camel URI. */
    String uri(String folder) throws Exception {
        Files.createDirectories(root.resolve(folder));
        return "ftp://acme@127.0.0.1:" + listener.getPort() + "/" + folder + "?password=" + PASSWORD;
    }

    @Override
    public void close() {
        server.stop();
    }
}
