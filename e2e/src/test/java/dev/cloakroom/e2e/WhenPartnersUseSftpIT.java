package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Message;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.sshd.client.SshClient;
import org.apache.sshd.client.config.hosts.HostConfigEntryResolver;
import org.apache.sshd.client.session.ClientSession;
import org.apache.sshd.common.SshConstants;
import org.apache.sshd.common.channel.exception.SshChannelOpenException;
import org.apache.sshd.common.keyprovider.KeyIdentityProvider;
import org.apache.sshd.sftp.client.SftpClient;
import org.apache.sshd.sftp.client.SftpClient.OpenMode;
import org.apache.sshd.sftp.client.SftpClientFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WhenPartnersUseSftpIT {
    private static final byte[] BYTES = PackagedProduct.bytes(3_000_000);
    private static final String SSH =
            " -F none -i id -o UserKnownHostsFile=known_hosts -o BatchMode=yes -o Port=$PORT ";
    private static final String YAML = """
            sftp: { listen: "127.0.0.1:${PORT}", idleTimeout: 5s }
            tokens:
              admin: { secrets: [admin-0123456789abcdef], allow: [admin] }
              acme: { secrets: [acme-0123456789abcdef], sshKeys: [id.pub, putty.pub], allow: ["send:in", "send:zips"] }
              other: { secrets: [other-0123456789abcdef], allow: ["send:in", "send:private"] }
              %s
            inboxes:
              in: { maxSize: 5MB }
              zips: { steps: [{ type: unzip }] }
              private: {}
            outlets:
              out: { type: folder, path: out, fileName: "{id}" }
            """;
    private static final String LEAVING = "leaving: { secrets: [leaving-0123456789abcdef], allow: ['send:in'] }";

    private static NodeProcess node;
    private static Cloakroom admin;
    private static int port;
    private static SshClient ssh;

    private final String name = UUID.randomUUID() + " größe.bin";
    private final String path = "/in/" + name;
    private final List<ClientSession> sessions = new ArrayList<>();

    @BeforeAll
    static void start() throws Exception {
        PackagedProduct.requireProgram("sftp");
        port = NodeProcess.freePort();
        node = new NodeProcess(YAML.formatted(LEAVING));
        node.environment.put("PORT", Integer.toString(port));
        node.shell(
                        "ssh-keygen -q -t ed25519 -N '' -f id; ssh-keygen -q -t ecdsa -N '' -f putty; ssh-keygen -e -f putty | sed 's/$/\\r/' > p; mv p putty.pub")
                .ok();
        admin = node.start().client.withToken("admin-0123456789abcdef");
        node.shell("ssh-keyscan -p " + port + " 127.0.0.1 > known_hosts").ok();
        ssh = SshClient.setUpDefaultClient();
        ssh.setHostConfigEntryResolver(HostConfigEntryResolver.EMPTY);
        ssh.setKeyIdentityProvider(KeyIdentityProvider.EMPTY_KEYS_PROVIDER);
        ssh.start();
    }

    @AfterAll
    static void stop() throws Exception {
        if (node != null) {
            ssh.stop();
            node.close();
        }
    }

    @BeforeEach
    void writeFile() throws IOException {
        Files.write(node.home.resolve(name), BYTES);
    }

    @AfterEach
    void disconnect() {
        sessions.forEach(session -> session.close(true));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sftp -b - -f" + SSH + "acme@127.0.0.1 <<< \"put -p '$F' in/\"",
                "scp -p" + SSH + "-i putty \"$F\" acme@127.0.0.1:in/",
                "scp -O -p" + SSH + "\"$F\" acme@127.0.0.1:in",
                "lftp -u acme,$SECRET -p $PORT -e \"set sftp:connect-program 'ssh -a -x -F none -o UserKnownHostsFile=known_hosts'; cd in; put '$F'; exit\" sftp://127.0.0.1",
                "curl -sS --insecure -u acme:$SECRET -T \"$F\" sftp://127.0.0.1:$PORT/in/",
                "rclone copy \"$F\" ${REMOTE:=:sftp,host=127.0.0.1,port=$PORT,user=acme,key_file=id:in}; rclone copy \"$F\" $REMOTE",
                "/usr/bin/python3 -c \"import paramiko, sys; t = paramiko.Transport(('127.0.0.1', $PORT)); t.connect(None, 'acme', '$SECRET');"
                        + " t.open_sftp_client().put(sys.argv[1], 'in/' + sys.argv[1])\" \"$F\""
            })
    void aStockClientUploadsOneMessage(String command) throws Exception {
        PackagedProduct.requireProgram(command.substring(0, command.indexOf(' ')));
        PackagedProduct.requirePython("paramiko");

        run(command).ok();

        assertDeliveredOnce();
    }

    @Test
    void aTemporaryFileIsCommittedByItsRenameAsWinScpDoesIt() throws Exception {
        SftpClient sftp = login("acme");
        for (int round = 1; round <= 2; round++) {
            try (OutputStream out =
                    sftp.write(path + ".filepart", OpenMode.Write, OpenMode.Create, OpenMode.Truncate)) {
                out.write(BYTES);
            }
            assertThat(sftp.stat(path + ".filepart").getSize()).isEqualTo(BYTES.length);
            assertThat(messages()).hasSize(round - 1);
            if (round == 2) {
                sftp.remove(path);
            }
            sftp.rename(path + ".filepart", path);
            sftp.setStat(path, new SftpClient.Attributes().accessTime(1_000_000).modifyTime(1_000_000));
            assertThat(sftp.stat(path).getModifyTime().toMillis()).isEqualTo(1_000_000_000);
            assertThat(messages()).hasSize(round);
        }
        assertThatThrownBy(() -> sftp.rename(path, path + "2")).hasMessageContaining("do not send it again");
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000_000, 3_000_000})
    void aDroppedConnectionPublishesNothingAndReputResumesIt(int sent) throws Exception {
        SftpClient dropped = login("acme");
        write(dropped, create(dropped, path), 0, sent);
        dropped.getClientSession().close(true);

        SftpClient sftp = login("acme");
        await().until(() -> sftp.stat(path).getSize() == sent - 1);
        assertThat(messages()).isEmpty();
        assertThatThrownBy(() -> sftp.rename(path, path + "2")).hasMessageContaining("not complete");
        run("sftp -b -" + SSH + "acme@127.0.0.1 <<< \"reput '$F' 'in/$F'\"").ok();

        assertDeliveredOnce();
    }

    @Test
    void aFileThatIsCancelledInOpenSshIsNotCommittedAndReputResumesIt() throws Exception {
        String commands = "<<< \"put '$F' 'in/$F'\"";

        PackagedProduct.Result cancelled = run("set -m; sftp -l 4000 -b -" + SSH + "acme@127.0.0.1 " + commands
                + " & until sftp -b -" + SSH + "acme@127.0.0.1 <<< 'ls in' | grep -qF \"${F%% *}\"; do :; done;"
                + " sleep 0.5; kill -INT $!; wait $!");

        assertThat(cancelled.err()).contains("seems to have been cancelled");
        assertThat(messages()).isEmpty();
        run("sftp -b -" + SSH + "acme@127.0.0.1 <<< \"reput '$F' 'in/$F'\"").ok();
        assertDeliveredOnce();
    }

    @Test
    void writesMayArriveOutOfOrder() throws Exception {
        SftpClient sftp = login("acme");
        try (SftpClient.CloseableHandle file = create(sftp, path)) {
            write(sftp, file, 2_000_000, BYTES.length);
            write(sftp, file, 0, 2_000_000);
        }
        assertDeliveredOnce();
    }

    @ParameterizedTest
    @CsvSource({"20, before all its bytes", "5, written twice", "6000000, before all its bytes"})
    void aFileWithAGapOrAnOverlapIsNeverCommitted(long offset, String cause) throws Exception {
        SftpClient sftp = login("acme");
        SftpClient.CloseableHandle file = create(sftp, path);
        write(sftp, file, 0, 10);
        var unused = catchThrowable(() -> sftp.write(file, offset, new byte[10]));

        assertThatThrownBy(file::close).hasMessageContaining(cause);
        assertThat(messages()).isEmpty();
    }

    @Test
    void aCommittedFileIsNotChangedByOpeningItAgain() throws Exception {
        SftpClient sftp = login("acme");
        try (SftpClient.CloseableHandle file = create(sftp, path)) {
            write(sftp, file, 0, BYTES.length);
        }
        sftp.open(path, OpenMode.Write).close();
        SftpClient.CloseableHandle appending = sftp.open(path, OpenMode.Write, OpenMode.Append);

        assertThatThrownBy(() -> sftp.write(appending, 0, new byte[1])).hasMessageContaining("already been accepted");
        assertDeliveredOnce();
    }

    @Test
    void aRefusalReachesTheSenderAndTheJournal() throws Exception {
        PackagedProduct.Result notZip = run("scp" + SSH + "\"$F\" acme@127.0.0.1:zips/");
        PackagedProduct.Result tooLarge =
                run("cat \"$F\" \"$F\" > large; sftp -b -" + SSH + "acme@127.0.0.1 <<< 'put large in/'");

        assertThat(List.of(notZip.status(), tooLarge.status())).doesNotContain(0);
        assertThat(notZip.err()).contains("step-failed: The step unzip");
        assertThat(tooLarge.err()).contains("too-large");
        assertThat(admin.messages(Query.all().name("large")).items()).isEmpty();
        assertThat(login("acme").readDir("/in"))
                .noneMatch(file -> file.getFilename().equals("large"));
        assertThat(journal("refused")).anyMatch(text -> text.contains(name) && text.contains("from \"acme\""));
    }

    @Test
    void aRefusedFileIsKeptIfItsClientIgnoresTheRefusal() throws Exception {
        run("curl -sS --insecure -u acme:$SECRET -T \"$F\" sftp://127.0.0.1:$PORT/zips/")
                .ok();

        SftpClient sftp = login("acme");
        assertThat(sftp.readDir("/zips"))
                .filteredOn(file -> file.getFilename().startsWith(name))
                .singleElement()
                .satisfies(kept -> {
                    assertThat(kept.getFilename()).endsWith(".not-accepted");
                    assertThat(kept.getAttributes().getSize()).isEqualTo(BYTES.length);
                    assertThatThrownBy(() -> sftp.rename("/zips/" + kept.getFilename(), "/zips/again"))
                            .hasMessageContaining("The step unzip");
                });
    }

    @Test
    void aPartnerSeesOnlyItsOwnAndCanOnlyUpload() throws Exception {
        SftpClient acme = login("acme");
        create(acme, path).close();
        SftpClient other = login("other");

        assertThat(acme.readDir("/../.."))
                .extracting(SftpClient.DirEntry::getFilename)
                .containsExactly("in", "zips");
        assertThat(acme.readDir("/in"))
                .extracting(SftpClient.DirEntry::getFilename)
                .contains(name);
        assertThat(other.readDir("/in")).isEmpty();
        assertThatThrownBy(() -> other.remove(path)).hasMessageContaining("no such file");
        assertThatThrownBy(() -> create(acme, "/private/a")).hasMessageContaining("no such file");
        assertThatThrownBy(() -> acme.open(path, OpenMode.Read)).hasMessageContaining("not read");
        assertThatThrownBy(() -> acme.symLink("/in/link", path)).hasMessageContaining("only takes uploads");
        assertThat(run("ssh" + SSH + "acme@127.0.0.1 id").err()).contains("runs no commands");
        assertThat(run("ssh -T" + SSH + "acme@127.0.0.1").err()).contains("shell request failed");
        assertThat(run("ssh" + SSH + "-W 127.0.0.1:" + node.port + " acme@127.0.0.1")
                        .err())
                .contains("forwarding failed");
    }

    @Test
    void oneTokenCannotTakeAllSessions() throws Exception {
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 9; i++) {
                        SftpClientFactory.instance()
                                .createSftpClient(login("other").getClientSession());
                    }
                })
                .rootCause()
                .isInstanceOfSatisfying(
                        SshChannelOpenException.class,
                        e -> assertThat(e.getReasonCode()).isEqualTo(SshConstants.SSH_OPEN_RESOURCE_SHORTAGE));

        assertThat(run("sftp -b -" + SSH + "acme@127.0.0.1 <<< ls").ok()).contains("zips");
        disconnect();
        await().ignoreExceptions().until(() -> login("other").stat("/in").isDirectory());
    }

    @Test
    @Order(Integer.MAX_VALUE) // It delays the password logins that follow.
    void aFailedLoginIsJournalledWithoutWhatWasTyped() throws Exception {
        assertThatThrownBy(() -> login("typed-by-mistake")).isInstanceOf(IOException.class);
        disconnect();

        await().untilAsserted(() -> assertThat(journal("login-failed"))
                .contains("A login to the SFTP server has failed. The user name was not that of a token."));
        assertThat(journal("login")).contains("Logged in to the SFTP server.");
        assertThat(node.log()).doesNotContain("typed-by-mistake");
        assertThat(login("acme").stat("/in").isDirectory()).isTrue();
    }

    @Test
    void aRemovedTokenAndAnIdleConnectionAreDisconnected() throws Exception {
        SftpClient idle = login("other");
        SftpClient leaving = login("leaving");
        SftpClient.CloseableHandle file = create(leaving, path);

        node.configure(YAML.formatted(""));
        node.signal("HUP");

        await().until(() ->
                catchThrowable(() -> leaving.stat(file)) != null || catchThrowable(() -> leaving.stat("/in")) != null);
        var unused = catchThrowable(file::close);
        assertThat(messages()).isEmpty();
        await().until(() -> !idle.getClientSession().isOpen());
    }

    private void assertDeliveredOnce() throws IOException {
        assertThat(messages()).singleElement().extracting(Message::sender).isEqualTo("acme");
        UUID id = messages().get(0).id();
        admin.await(id, Duration.ofMinutes(1));
        assertThat(node.home.resolve("out/" + id)).hasBinaryContent(BYTES);
    }

    private List<Message> messages() throws IOException {
        return admin.messages(Query.all().name(name)).items();
    }

    private static List<String> journal(String step) throws IOException {
        return node.database()
                .withHandle(handle -> handle.select("SELECT text FROM cloakroom.log WHERE step = ?", step)
                        .mapTo(String.class)
                        .list());
    }

    private PackagedProduct.Result run(String command) throws Exception {
        return node.shell(
                "export HOME=$PWD; F='" + name + "' PORT=" + port + " SECRET=acme-0123456789abcdef; " + command);
    }

    private SftpClient login(String user) throws IOException {
        ClientSession session = ssh.connect(user, "127.0.0.1", port).verify().getSession();
        sessions.add(session);
        session.addPasswordIdentity(user + "-0123456789abcdef");
        session.auth().verify();
        return SftpClientFactory.instance().createSftpClient(session);
    }

    private static SftpClient.CloseableHandle create(SftpClient sftp, String path) throws IOException {
        return sftp.open(path, OpenMode.Write, OpenMode.Create, OpenMode.Truncate);
    }

    private static void write(SftpClient sftp, SftpClient.Handle file, int from, int until) throws IOException {
        for (int offset = from; offset < until; offset += 30_000) {
            sftp.write(file, offset, BYTES, offset, Math.min(30_000, until - offset));
        }
    }
}
