package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.store.StoreProvider;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;

class StoreProvidersTest {
    @Test
    void theServiceLoaderFindsEveryBuiltInStore() {
        assertThat(ServiceLoader.load(StoreProvider.class))
                .extracting(StoreProvider::type)
                .contains("folder", "postgres", "s3");
    }
}
