package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.OutletTestResult;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.testkit.LocalS3;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs {@code examples/partner} unchanged, and kills the node at random while a partner uploads with OpenSSH. */
@Tag("long")
class WhenAPartnerSendsOrdersIT {
    private static final int KILLS = PackagedProduct.FULL_CRASH_RUN ? 20 : 1;
    private static final String GPG =
            "gpg --homedir keys/gnupg --batch --yes --quiet --pinentry-mode loopback --passphrase pgp-secret ";

    private final int sftpPort = NodeProcess.freePort();
    private final NodeProcess node = new NodeProcess("");

    WhenAPartnerSendsOrdersIT() throws IOException {}

    @AfterEach
    void stop() throws Exception {
        node.shell("test ! -d keys/gnupg || gpgconf --homedir keys/gnupg --kill all");
        node.close();
    }

    @Test
    void eachOrderReachesItsCustomer() throws Exception {
        for (String program : List.of("gpg", "zip", "sftp", "minio")) {
            PackagedProduct.requireProgram(program);
        }
        try (LocalS3 s3 = new LocalS3(node.home.resolve("s3"));
                LocalSftpServer bank = new LocalSftpServer(node.home);
                LocalHttpReceiver shop = new LocalHttpReceiver(node.home.resolve("shop"))) {
            shop.requireAccessToken();
            Cloakroom admin = start(s3, bank, shop);
            for (String outlet : List.of("shop", "lake", "bank")) {
                assertThat(admin.testOutlet(outlet)).matches(OutletTestResult::passed);
            }
            assertThat(s3.keys()).isEmpty();
            assertThat(bank.folder).isEmptyDirectory();

            // The answer to the first rename is lost, and the next attempt encrypts the order to other bytes.
            bank.afterRename.set(session -> session.close(true));

            int batches = uploadWhileTheNodeIsKilled();

            await().atMost(Duration.ofMinutes(3))
                    .untilAsserted(() ->
                            assertThat(admin.status().stores().values()).containsOnly(new Status.Holdings(0, 0, 0)));
            assertThat(admin.check(true).problems()).isEmpty();
            assertThat(admin.messages(Query.all().limit(1_000)).items())
                    .hasSize(3 * batches)
                    .allMatch(message -> message.state() == State.DELIVERED);
            assertThat(s3.keys()).hasSize(batches);
            assertThat(PackagedProduct.fileNames(bank.folder))
                    .filteredOn(name -> !name.startsWith("."))
                    .hasSize(batches);
            for (int i = 0; i < batches; i++) {
                String stem = "orders" + i;
                String key = s3.keys().stream()
                        .filter(name -> name.endsWith("/" + stem + "-2.xml"))
                        .findFirst()
                        .orElseThrow();
                assertThat(shop.folder.resolve(stem + "-1.xml")).content().contains("\"shop\"", "19.90");
                assertThat(s3.client()
                                .getObjectAsBytes(request ->
                                        request.bucket(LocalS3.BUCKET).key(key))
                                .asUtf8String())
                        .contains("\"lake\"", "250.00");
                assertThat(node.shell(GPG + "--status-fd 1 -d bank/in/" + stem + "-3.xml.pgp")
                                .ok())
                        .contains("GOODSIG", "\"bank\"", "7.35");
            }
        }
    }

    private Cloakroom start(LocalS3 s3, LocalSftpServer bank, LocalHttpReceiver shop) throws Exception {
        node.shell("cp " + PackagedProduct.CHECKOUT
                        + "/examples/partner/{cloakroom.yaml,orders.x??,make-keys} .; PGP_PASS=pgp-secret ./make-keys")
                .ok();
        node.environment.putAll(Map.of(
                "SFTP_PORT",
                Integer.toString(sftpPort),
                "ADMIN_SECRET",
                "admin-0123456789abcdef",
                "PGP_PASS",
                "pgp-secret",
                "API_URL",
                shop.url(),
                "API_SECRET",
                "api-secret",
                "BANK_URL",
                bank.url(),
                "BANK_PASSWORD",
                LocalSftpServer.PASSWORD));
        node.environment.putAll(Map.of(
                "S3_URL",
                s3.endpoint().toString(),
                "S3_BUCKET",
                LocalS3.BUCKET,
                "S3_KEY",
                LocalS3.KEY,
                "S3_SECRET",
                LocalS3.SECRET));
        node.start();
        return node.client.withToken("admin-0123456789abcdef");
    }

    /** Returns the number of batches. After a failure, the partner sends a file again unless the server lists it with its whole size. */
    private int uploadWhileTheNodeIsKilled() throws Exception {
        Random random = new Random(Long.getLong("seed", 1));
        int batches = 0;
        for (int kill = 0; kill < KILLS; kill++) {
            int first = batches;
            batches += 2;
            upload(pack(first)).ok();
            String second = pack(first + 1);
            FutureTask<PackagedProduct.Result> interrupted = new FutureTask<>(() -> upload(second));
            new Thread(interrupted).start();
            Thread.sleep(random.nextInt(1_000));
            node.kill();
            boolean isAccepted = interrupted.get().status() == 0;
            node.start();
            if (!isAccepted
                    && !sftp("ls -l partners")
                            .ok()
                            .matches("(?s).* " + Files.size(node.home.resolve(second)) + " [^\n]*" + second + ".*")) {
                upload(second).ok();
            }
        }
        return batches;
    }

    private String pack(int number) throws Exception {
        String stem = "orders" + number;
        node.shell(
                        "cp orders.xml %1$s.xml; zip -q %1$s.zip %1$s.xml; %2$s -o %1$s.zip.pgp -r ours@ -u acme@ -se %1$s.zip"
                                .formatted(stem, GPG))
                .ok();
        return stem + ".zip.pgp";
    }

    private PackagedProduct.Result upload(String file) throws Exception {
        return sftp("put " + file + " partners/");
    }

    private PackagedProduct.Result sftp(String command) throws Exception {
        return node.shell("echo '" + command
                + "' | sftp -b - -F none -i keys/acme_ssh -o UserKnownHostsFile=partner_hosts -o StrictHostKeyChecking=accept-new -P "
                + sftpPort + " acme@127.0.0.1");
    }
}
