package dev.cloakroom.xa;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.postgresql.Driver;
import org.postgresql.core.SocketFactoryFactory;

class WriteTimeoutSocketFactoryTest {
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aWriteTimesOutIfTheDatabaseReadsNothing() throws IOException, SQLException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            PostgresXaDataSource source = new PostgresXaDataSource();
            source.setUrl("jdbc:postgresql://127.0.0.1:" + silent.getLocalPort() + "/shop");
            try (Socket socket = SocketFactoryFactory.getSocketFactory(Driver.parseURL(source.getUrl(), null))
                    .createSocket(silent.getInetAddress(), silent.getLocalPort())) {
                socket.setSoTimeout(200);
                OutputStream out = socket.getOutputStream();

                assertThatThrownBy(() -> {
                            for (int block = 0; block < 10_000; block++) {
                                out.write(new byte[64 * 1024]);
                            }
                        })
                        .isInstanceOf(SocketTimeoutException.class);
            }
        }
    }
}
