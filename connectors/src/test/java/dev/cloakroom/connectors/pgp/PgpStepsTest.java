package dev.cloakroom.connectors.pgp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cloakroom.connectors.common.Programs;
import dev.cloakroom.connectors.common.Steps;
import dev.cloakroom.connectors.common.TestSettings;
import dev.cloakroom.contracts.StepContract;
import dev.cloakroom.contracts.TestStepOutput.Result;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StreamStep;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.ArrayUtils;
import org.bouncycastle.bcpg.AEADAlgorithmTags;
import org.bouncycastle.bcpg.BCPGOutputStream;
import org.bouncycastle.bcpg.OnePassSignaturePacket;
import org.bouncycastle.bcpg.SymmetricKeyAlgorithmTags;
import org.bouncycastle.openpgp.PGPEncryptedDataGenerator;
import org.bouncycastle.openpgp.PGPLiteralDataGenerator;
import org.bouncycastle.openpgp.PGPPublicKey;
import org.bouncycastle.openpgp.PGPSignature;
import org.bouncycastle.openpgp.operator.bc.BcPGPDataEncryptorBuilder;
import org.bouncycastle.openpgp.operator.bc.BcPublicKeyKeyEncryptionMethodGenerator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** GnuPG makes the keys and the messages, and reads the results. */
class PgpStepsTest extends StepContract {
    private static final String GPG =
            "gpg --homedir gnupg --batch --yes --quiet --trust-model always --pinentry-mode loopback --passphrase secret ";
    private static final byte[] CONTENT = Steps.bytes(200_000);

    @TempDir
    static Path home;

    private static StreamStep decrypt;

    @BeforeAll
    static void makeKeys() throws Exception {
        Programs.require("gpg");
        Files.write(home.resolve("a"), CONTENT);
        Files.write(home.resolve("small"), Steps.bytes(300));
        Programs.run(home, "mkdir -m 700 gnupg; echo s2k-count 65536 > gnupg/gpg-agent.conf");
        for (String key : List.of(
                "ours ed25519 cv25519",
                "rsa rsa2048 rsa2048",
                "nist nistp384 nistp384",
                "old dsa2048 elg2048",
                "stranger ed25519 cv25519")) {
            String[] parts = key.split(" ", -1);
            gpg("--quick-generate-key " + parts[0] + "@example.org " + parts[1] + " sign never");
            gpg("--quick-add-key $(" + GPG + "--with-colons -k " + parts[0] + "@ | awk -F: '/^fpr/ {print $10; exit}') "
                    + parts[2] + " encrypt never");
        }
        gpg(
                "--faked-system-time 20200101T000000 --quick-generate-key expired@example.org future-default default 2020-02-01");
        gpg("--armor -o ours.asc --export-secret-keys ours@ rsa@ nist@ old@");
        gpg("--armor -o signers.asc --export ours@ rsa@ nist@ old@ expired@");
        gpg("-o sample -r ours@ -u rsa@ -se a");
        decrypt = decrypt(Map.of("key", "ours.asc", "passphrase", "secret", "signers", "signers.asc"));
    }

    @AfterAll
    static void stopAgent() throws Exception {
        if (Files.exists(home.resolve("gnupg"))) {
            Programs.run(home, "gpgconf --homedir gnupg --kill all");
        }
    }

    @Override
    protected StreamStep newStep() throws Exception {
        return decrypt;
    }

    @Override
    protected byte[] sample() throws Exception {
        return Files.readAllBytes(home.resolve("sample"));
    }

    @Override
    protected byte[] expectedResult() throws Exception {
        return CONTENT;
    }

    @Override
    protected Optional<byte[]> rejectedSample() throws Exception {
        return Optional.of(CONTENT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-r ours@ -u ours@",
                "-r rsa@ -u rsa@ --armor",
                "-r nist@ -u nist@ -z 0",
                "-r old@ -u old@ --cipher-algo 3DES",
                "-r stranger@ -r ours@ -u stranger@ -u rsa@ --compress-algo bzip2",
                "-R stranger@ -R ours@ -u ours@ --compress-algo zip"
            })
    void whatGnuPgEncryptsAndSignsIsRead(String options) throws Exception {
        gpg("-o a.csv.GPG " + options + " -se a");

        assertThat(Steps.apply(decrypt, home.resolve("a.csv.GPG")))
                .extracting(Result::name, Result::bytes)
                .containsExactly(tuple("a.csv", CONTENT));
    }

    @ParameterizedTest
    @CsvSource({
        "-r ours@ -e, it is not signed",
        "-r ours@ -u stranger@ -se, not among the signers",
        "-r stranger@ -u ours@ -se, not for this step's key",
        "-u ours@ -s, not an encrypted",
        "--s2k-count 65536 -c, encrypted for a passphrase",
        "--rfc2440 -r rsa@ -u rsa@ -se, no integrity protection",
        "--faked-system-time 20200115T000000 -r expired@ -r ours@ --ignore-time-conflict --ignore-valid-from -u expired@ -se, has expired"
    })
    void aWrongMessageIsRefusedWithItsCause(String options, String cause) throws Exception {
        gpg("-o wrong " + options + " small");

        assertThatThrownBy(() -> Steps.apply(decrypt, home.resolve("wrong")))
                .isInstanceOf(StepException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aSignatureOfOtherContentIsRefused() throws Exception {
        gpg("-o signed -z 0 -u ours@ -s small");
        byte[] signed = Files.readAllBytes(home.resolve("signed"));
        signed[100] ^= 1;
        Files.write(home.resolve("signed"), signed);
        gpg("-o forged --no-literal -z 0 -r ours@ -e signed");

        assertThatThrownBy(() -> Steps.apply(decrypt, home.resolve("forged")))
                .hasMessageContaining("does not match its content");
    }

    @Test
    void aKeysOwnCertificationIsNotASignatureOfADocument() throws Exception {
        PGPPublicKey key = KeyFiles.read(
                        TestSettings.of(home, Map.of("key", "signers.asc")).require("key"))
                .get(0)
                .getPGPPublicKeyRing()
                .getPublicKey();
        PGPSignature certification = key.getSignatures().next();
        byte[] packet = key.getPublicKeyPacket().getEncodedContents();
        byte[] user = key.getRawUserIDs().next();
        byte[] certified = ByteBuffer.allocate(8 + packet.length + user.length)
                .put((byte) 0x99)
                .putShort((short) packet.length)
                .put(packet)
                .put((byte) 0xB4)
                .putInt(user.length)
                .put(user)
                .array();
        try (BCPGOutputStream out = new BCPGOutputStream(Files.newOutputStream(home.resolve("signed")))) {
            out.writePacket(new OnePassSignaturePacket(
                    PGPSignature.BINARY_DOCUMENT,
                    certification.getHashAlgorithm(),
                    key.getAlgorithm(),
                    key.getKeyID(),
                    false));
            try (OutputStream data =
                    new PGPLiteralDataGenerator().open(out, 'b', "", certified.length, Date.from(Instant.EPOCH))) {
                data.write(certified);
            }
            certification.encode(out);
        }
        gpg("-o forged --no-literal -z 0 -r ours@ -e signed");

        assertThatThrownBy(() -> Steps.apply(decrypt, home.resolve("forged")))
                .hasMessageContaining("does not match its content");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-z 0", "--armor"})
    void damageAndASecondMessageAreRefused(String options) throws Exception {
        gpg("-o one -r ours@ -u ours@ " + options + " -se small");
        byte[] message = Files.readAllBytes(home.resolve("one"));

        Steps.assertDamageIsNeverAccepted(decrypt, message, Steps.bytes(300));
        assertThatThrownBy(() -> Steps.apply(decrypt, "a", ArrayUtils.addAll(message, message)))
                .isInstanceOf(StepException.class);
    }

    /** GnuPG writes these packets from version 2.3 on, which not every machine has. */
    @Test
    void theAeadPacketsOfNewerGnuPgAreReadAndChecked() throws Exception {
        PGPEncryptedDataGenerator generator =
                new PGPEncryptedDataGenerator(new BcPGPDataEncryptorBuilder(SymmetricKeyAlgorithmTags.AES_256)
                        .setUseV5AEAD()
                        .setWithAEAD(AEADAlgorithmTags.OCB, 6));
        generator.addMethod(new BcPublicKeyKeyEncryptionMethodGenerator(KeyFiles.encryptionKey(
                        KeyFiles.read(TestSettings.of(home, Map.of("key", "signers.asc"))
                                        .require("key"))
                                .get(0))
                .orElseThrow()));
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        try (OutputStream encrypted = generator.open(message, new byte[512]);
                OutputStream data = new PGPLiteralDataGenerator()
                        .open(encrypted, 'b', "", Date.from(Instant.EPOCH), new byte[512])) {
            data.write(Steps.bytes(300));
        }
        StreamStep unsigned = decrypt(Map.of("key", "ours.asc", "passphrase", "secret"));

        assertThat(Steps.apply(unsigned, "a", message.toByteArray()).get(0).bytes())
                .isEqualTo(Steps.bytes(300));
        Steps.assertDamageIsNeverAccepted(unsigned, message.toByteArray(), Steps.bytes(300));
    }

    @ParameterizedTest
    @CsvSource({"ours, false", "rsa, true", "nist, false", "old, false"})
    void gnuPgReadsAndVerifiesWhatIsWritten(String key, boolean armor) throws Exception {
        gpg("-o to --export " + key + "@");
        gpg("-o from --export-secret-keys " + key + "@");
        StreamStep encrypt = new EncryptStepProvider()
                .parse(TestSettings.of(
                        home, Map.of("recipients", "to", "signWith", "from", "passphrase", "secret", "armor", armor)));

        Result result = Steps.apply(encrypt, "b", CONTENT).get(0);

        Files.write(home.resolve(result.name()), result.bytes());
        assertThat(gpg("--status-fd 1 -o b -d b.pgp")).contains("GOODSIG", "GOODMDC");
        assertThat(home.resolve("b")).hasBinaryContent(CONTENT);
    }

    @Test
    void anExpiredRecipientFailsItsPayloadsAndNotTheConfiguration() throws Exception {
        gpg("-o expired --export expired@");
        StreamStep encrypt = new EncryptStepProvider().parse(TestSettings.of(home, Map.of("recipients", "expired")));

        assertThatThrownBy(() -> Steps.apply(encrypt, "b", CONTENT)).hasMessageContaining("has expired");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"sed 's/$/\\r/'", "iconv -t UTF-16", "sed '1s/^/\\xef\\xbb\\xbfHere is our key:\\n/; s/^/  /'"})
    void aKeyIsReadAsUsersSaveIt(String conversion) throws Exception {
        Programs.run(home, conversion + " < ours.asc > saved.asc");

        assertThat(Steps.apply(decrypt(Map.of("key", "saved.asc", "passphrase", "secret")), home.resolve("sample"))
                        .get(0)
                        .bytes())
                .isEqualTo(CONTENT);
    }

    @ParameterizedTest
    @CsvSource({
        "ours.asc, wrong-guess, passphrase does not unlock",
        "signers.asc, secret, holds a public key",
        "a, secret, not a complete OpenPGP key"
    })
    void aWrongKeyIsAConfigurationError(String key, String passphrase, String cause) {
        assertThatThrownBy(() -> decrypt(Map.of("key", key, "passphrase", passphrase)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("wrong-guess");
    }

    private static StreamStep decrypt(Map<String, String> settings) {
        return new DecryptStepProvider().parse(TestSettings.of(home, settings));
    }

    private static String gpg(String arguments) throws Exception {
        return Programs.run(home, GPG + arguments);
    }
}
