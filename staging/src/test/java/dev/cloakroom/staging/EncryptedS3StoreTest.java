package dev.cloakroom.staging;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.common.s3.S3Settings;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.s3.S3StoreDefinition;
import dev.cloakroom.testkit.LocalS3;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class EncryptedS3StoreTest extends EncryptedStoreContract {
    @TempDir
    static Path home;

    private static LocalS3 s3;
    private final String prefix = UUID.randomUUID() + "/";

    @BeforeAll
    static void start() throws IOException {
        assumeTrue(LocalS3.isInstalled(), "minio is not installed");
        s3 = new LocalS3(home);
    }

    @AfterAll
    static void stop() {
        if (s3 != null) {
            s3.close();
        }
    }

    @Override
    PayloadStore newPlainStore() throws IOException {
        return new S3StoreDefinition(
                        new S3Settings(LocalS3.BUCKET, prefix, s3.endpoint(), "us-east-1", LocalS3.KEY, LocalS3.SECRET),
                        S3Settings.MIN_PART_SIZE)
                .open(new TestStoreContext(home), true);
    }
}
