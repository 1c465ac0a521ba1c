package dev.cloakroom.bench;

import dev.cloakroom.bench.ProcessorMeter.Sample;
import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.postgresql.PGConnection;
import org.postgresql.largeobject.LargeObject;
import org.postgresql.largeobject.LargeObjectManager;

/**
 * The baselines for one large file: hardware limits and other products. Each returns its time in seconds, which
 * includes syncing any file that it writes.
 */
final class Baselines implements AutoCloseable {
    private final Path folder;
    private final SampleFile sample;
    private final List<BaselineServer> servers = new ArrayList<>();

    Baselines(Path home, SampleFile sample) throws IOException {
        this.folder = Files.createDirectories(home.resolve("rivals"));
        this.sample = sample;
    }

    Sample dd() throws Exception {
        return timeTransfer(
                new ProcessorMeter(),
                "dd",
                () -> BenchSupport.run(
                        "dd",
                        "if=" + sample.file(),
                        "of=" + folder.resolve("dd"),
                        "bs=1M",
                        "conv=fsync",
                        "status=none"));
    }

    Sample sha256() throws Exception {
        return new ProcessorMeter().measure(() -> {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            try (InputStream bytes = new DigestInputStream(Files.newInputStream(sample.file()), digest)) {
                IOUtils.copyLarge(bytes, OutputStream.nullOutputStream(), new byte[256 * 1024]);
            }
        });
    }

    /** The temporary folder of nginx is on the same disk, so the body is written only once. {@code cp} can copy it afterwards. */
    InterleavedRun.MeteredCandidate nginx(boolean isCopied) throws IOException, InterruptedException {
        BaselineServer nginx = closeLater(BaselineServer.start(port -> List.of(
                "/usr/sbin/nginx",
                "-e",
                "stderr",
                "-p",
                folder.toString(),
                "-c",
                Files.writeString(folder.resolve("nginx.conf"), """
                daemon off; master_process off; pid nginx-%1$d.pid; events {}
                http {
                  access_log off; client_max_body_size 0; client_body_buffer_size 1m; client_body_temp_path temp;
                  proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
                  server { listen 127.0.0.1:%1$d; root .; dav_methods PUT; }
                }""".formatted(port))
                        .toString())));
        return () -> timeTransfer(nginx.meter(), isCopied ? "copy" : "nginx", () -> {
            Curl.put(sample, nginx.url("/nginx"));
            if (isCopied) {
                DurableFiles.sync(folder.resolve("nginx"));
                BenchSupport.run(
                        "cp",
                        folder.resolve("nginx").toString(),
                        folder.resolve("copy").toString());
            }
        });
    }

    InterleavedRun.MeteredCandidate camel() throws IOException, InterruptedException {
        BaselineServer camel = closeLater(BaselineServer.java("4g", CamelUpload.class, folder));
        return () -> timeTransfer(camel.meter(), "upload", () -> Curl.put(sample, camel.url("/upload")));
    }

    InterleavedRun.MeteredCandidate tusServer() throws IOException, InterruptedException {
        BaselineServer tus = closeLater(BaselineServer.start(
                port -> List.of("node", "bench/tus-server.mjs", port.toString(), folder.toString())));
        return () -> timeTransfer(
                tus.meter(),
                "tus",
                () -> Files.move(folder.resolve(Curl.tus(sample, tus.url("/files"))), folder.resolve("tus")));
    }

    InterleavedRun.MeteredCandidate artemis() throws IOException, InterruptedException {
        BaselineServer broker =
                closeLater(BaselineServer.java("1g", ArtemisLargeMessages.class, folder.resolve("artemis")));
        return () -> new Sample(ArtemisLargeMessages.transfer(broker, sample, folder.resolve("large")), Map.of());
    }

    /** Writes the file as a large object into the node's own database. */
    Sample largeObject(Psql database) throws Exception {
        ProcessorMeter meter = new ProcessorMeter().withPostgres(database.home().resolve("cloakroom-data/postgres"));
        try (Connection connection = database.connect()) {
            connection.setAutoCommit(false);
            LargeObjectManager objects = connection.unwrap(PGConnection.class).getLargeObjectAPI();
            long id = objects.createLO();
            Sample result = meter.measure(() -> {
                try (InputStream in = Files.newInputStream(sample.file());
                        LargeObject object = objects.open(id)) {
                    byte[] block = new byte[1 << 20];
                    for (int count = in.read(block); count >= 0; count = in.read(block)) {
                        object.write(block, 0, count);
                    }
                }
                connection.commit();
            });
            sample.check(objects.open(id).getInputStream());
            objects.delete(id);
            connection.commit();
            return result;
        }
    }

    @Override
    public void close() {
        servers.forEach(BaselineServer::close);
    }

    private Sample timeTransfer(ProcessorMeter meter, String name, Measurements.Work transfer) throws Exception {
        Sample result = meter.measure(() -> {
            transfer.run();
            try (FileChannel file = FileChannel.open(folder.resolve(name))) {
                file.force(true);
            }
        });
        sample.check(folder.resolve(name));
        Files.deleteIfExists(folder.resolve("nginx"));
        return result;
    }

    private BaselineServer closeLater(BaselineServer server) {
        servers.add(server);
        return server;
    }
}
