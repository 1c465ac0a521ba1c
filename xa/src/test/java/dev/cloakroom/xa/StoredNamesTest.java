package dev.cloakroom.xa;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.junit.jupiter.api.Test;

/**
 * Pins the names that other nodes and later releases read. Renaming Java code must not change them. The test of the
 * same name in the staging module checks the resource names in a real transaction log.
 */
class StoredNamesTest {
    @Test
    void aNodeInstanceIdIsTheCatalogIdAndTheProcessId() {
        assertThat(NodeInstanceId.ofThisProcess("0a1b2c3d").id()).matches("0a1b2c3d-[0-9a-f]{16}");
    }

    @Test
    void anXidEndsWithTheNodeInstanceId() {
        byte[] owner = "0a1b2c3d-0123456789abcdef".getBytes(UTF_8);
        byte[] transactionId =
                ByteBuffer.allocate(28 + owner.length).position(28).put(owner).array();
        Xid xid = new XidImpl(new byte[] {1}, 131077, transactionId);

        assertThat(NodeInstanceId.of(xid).orElseThrow().id()).isEqualTo("0a1b2c3d-0123456789abcdef");
    }

    @Test
    void theApplicationNameContainsTheProcessId() {
        String processId = NodeInstanceId.ofThisProcess("catalog").id().substring("catalog-".length());

        assertThat(new PostgresXaDataSource().getApplicationName()).isEqualTo("cloakroom " + processId);
    }

    @Test
    void xaResourceNames() {
        assertThat(ConnectionPools.RESOURCE_NAME).isEqualTo("database");
        assertThat(BrokerConnections.RESOURCE_NAME).isEqualTo("broker");
    }
}
