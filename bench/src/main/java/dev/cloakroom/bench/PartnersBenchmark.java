package dev.cloakroom.bench;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.file.PathUtils;

/** Compares the SFTP server with OpenSSH's, and the steps with gpg and unzip. The part {@code huge} sends 5 GiB through both. */
public final class PartnersBenchmark {
    private static final String SECRET = "bench-0123456789abcdef";
    private static final String GPG =
            "gpg --homedir gnupg --batch --yes --quiet --pinentry-mode loopback --passphrase '' ";
    private static final String YAML = """
            sftp: { listen: "127.0.0.1:%d" }
            tokens: { bench: { secrets: [%s], sshKeys: [id.pub], allow: [admin] } }
            inboxes:
              plain: { publish: false, sha256: false }
              hashed: { publish: false }
              packed: { publish: false, sha256: false, steps: &steps [{ type: pgp-decrypt, key: key.pgp, signers: key.pgp }, { type: unzip }] }
              both: { publish: false, steps: *steps }
            """;

    private final Path home;
    private final Cloakroom client;
    private final int port;

    private PartnersBenchmark(Path home, Cloakroom client, int port) {
        this.home = home;
        this.client = client;
        this.port = port;
    }

    /** The arguments are a folder on the disk to measure, and the parts to run. */
    public static void main(String[] arguments) throws Exception {
        Path home = BenchSupport.createWorkFolder(arguments, "30 GiB");
        List<String> parts = arguments.length > 1
                ? List.of(arguments).subList(1, arguments.length)
                : List.of("sftp", "steps", "huge");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        shell(
                home,
                "for key in id host; do ssh-keygen -q -t ed25519 -N '' -f $key; done; mkdir -m 700 gnupg; " + GPG
                        + "--quick-generate-key bench@example.org; " + GPG + "-o key.pgp --export-secret-keys");
        try (BenchNode node = BenchNode.start(home, YAML.formatted(port, SECRET))) {
            PartnersBenchmark benchmark =
                    new PartnersBenchmark(home, node.client().withToken(SECRET), port);
            try (SampleFile sample = SampleFile.of(home.resolve("sample"), 1024)) {
                if (parts.contains("sftp")) {
                    benchmark.compareSftp(sample);
                }
                if (parts.contains("steps")) {
                    benchmark.compareSteps(sample, node.url());
                }
            }
            if (parts.contains("huge")) {
                try (SampleFile sample = SampleFile.of(home.resolve("sample"), 5 * 1024)) {
                    benchmark.pack(0);
                    double seconds =
                            benchmark.staged(sample, () -> benchmark.sftp(port, "bench", "put sample.zip.pgp packed/"));
                    System.out.printf(
                            Locale.ROOT,
                            "%n5 GiB in an encrypted ZIP, by SFTP: %.1f s, with a peak RSS of %d MiB%n",
                            seconds,
                            node.peakResidentBytes() >> 20);
                }
            }
        } finally {
            shell(home, "gpgconf --homedir gnupg --kill all");
            PathUtils.deleteDirectory(home);
        }
    }

    private void compareSftp(SampleFile sample) throws Exception {
        Path result = home.resolve("result");
        try (BaselineServer openSsh = BaselineServer.start(free -> List.of(
                "/usr/sbin/sshd",
                "-D",
                "-f",
                "/dev/null",
                "-h",
                home.resolve("host").toString(),
                "-o",
                "ListenAddress=127.0.0.1:" + free,
                "-o",
                "AuthorizedKeysFile=" + home.resolve("id.pub"),
                "-o",
                "StrictModes=no",
                "-o",
                "PidFile=none",
                "-o",
                "PasswordAuthentication=no",
                "-o",
                "KbdInteractiveAuthentication=no",
                "-o",
                "Subsystem=sftp internal-sftp"))) {
            InterleavedRun run = new InterleavedRun();
            for (String cipher : List.of("", "aes128-ctr")) {
                run.add("OpenSSH" + (cipher.isEmpty() ? "" : ", with " + cipher), () -> {
                    double seconds = Measurements.seconds(() -> sftp(
                            openSsh.port(),
                            (cipher.isEmpty() ? "" : "-c " + cipher + " ") + "$(id -un)",
                            "put -f sample " + result));
                    sample.check(result);
                    return seconds;
                });
            }
            run.add("Cloakroom, `sha256: false`", () -> staged(sample, () -> sftp(port, "bench", "put sample plain/")))
                    .add(
                            "Cloakroom, default settings",
                            () -> staged(sample, () -> sftp(port, "bench", "put sample hashed/")))
                    .run(1, 5)
                    .print("1 GiB by sftp, synced", "%.2f", "s");
        }
    }

    private void compareSteps(SampleFile sample, URI url) throws Exception {
        // Deflating gains nothing here, but makes both sides inflate.
        pack(1);
        String upload = "curl -fsS -o /dev/null -H 'Authorization: Bearer " + SECRET + "' -T sample.zip.pgp " + url
                + "/v1/inboxes/";
        new InterleavedRun()
                .add("gpg, unzip and sync", () -> {
                    double seconds = Measurements.seconds(
                            () -> shell(
                                    home,
                                    GPG
                                            + "-o result.zip -d sample.zip.pgp 2> /dev/null; unzip -q result.zip -d out; sync out/sample"));
                    Files.delete(home.resolve("result.zip"));
                    sample.check(home.resolve("out/sample"));
                    return seconds;
                })
                .add(
                        "Cloakroom, with the upload, `sha256: false`",
                        () -> staged(sample, () -> shell(home, upload + "packed/")))
                .add(
                        "Cloakroom, with the upload, default settings",
                        () -> staged(sample, () -> shell(home, upload + "both/")))
                .run(1, 3)
                .print("1 GiB in a signed and encrypted ZIP", "%.2f", "s");
    }

    private void pack(int level) throws Exception {
        shell(home, "zip -q -" + level + " - sample | " + GPG + "-z 0 -o sample.zip.pgp -r bench@ -se");
    }

    /** Times an upload, and then checks and deletes the payload that it has staged. */
    private double staged(SampleFile sample, Measurements.Work upload) throws Exception {
        double seconds = Measurements.seconds(upload);
        Message message = client.messages(Query.all().limit(1)).items().get(0);
        sample.check(client.payload(message));
        client.terminate(message.id(), Selection.all());
        while (client.message(message.id()).staged()
                || client.status().stores().values().stream().anyMatch(store -> store.bytes() > 0)) {
            Thread.sleep(50);
        }
        return seconds;
    }

    private void sftp(int serverPort, String user, String command) throws Exception {
        shell(
                home,
                "echo '" + command
                        + "' | sftp -q -b - -F none -i id -o UserKnownHostsFile=known_hosts -o StrictHostKeyChecking=accept-new -P "
                        + serverPort + " " + user + "@127.0.0.1");
    }

    private static void shell(Path folder, String script) throws Exception {
        BenchSupport.run("bash", "-euo", "pipefail", "-c", "cd \"$0\"; " + script, folder.toString());
    }
}
