package dev.cloakroom.connectors.common;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.outlet.OutletProvider;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;

class OutletProvidersTest {
    @Test
    void eachBuiltInTypeIsFoundUnderItsName() {
        assertThat(ServiceLoader.load(OutletProvider.class))
                .extracting(OutletProvider::type)
                .containsExactlyInAnyOrder("camel", "folder", "http", "queue", "s3", "sftp", "table");
    }

    @Test
    void onlyTheTypesThatCanSendPlaceholdersHaveConsumerTimeouts() {
        assertThat(ServiceLoader.load(OutletProvider.class))
                .filteredOn(provider -> provider.keys().containsAll(OutletProvider.ACK_KEYS))
                .extracting(OutletProvider::type)
                .containsExactlyInAnyOrder("camel", "queue");
    }
}
