package dev.cloakroom.connectors.pgp;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.connectors.common.StepResults;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.bcpg.ArmoredOutputStream;
import org.bouncycastle.bcpg.HashAlgorithmTags;
import org.bouncycastle.bcpg.SymmetricKeyAlgorithmTags;
import org.bouncycastle.openpgp.PGPEncryptedDataGenerator;
import org.bouncycastle.openpgp.PGPException;
import org.bouncycastle.openpgp.PGPKeyPair;
import org.bouncycastle.openpgp.PGPLiteralData;
import org.bouncycastle.openpgp.PGPLiteralDataGenerator;
import org.bouncycastle.openpgp.PGPPublicKey;
import org.bouncycastle.openpgp.PGPSignature;
import org.bouncycastle.openpgp.PGPSignatureGenerator;
import org.bouncycastle.openpgp.api.OpenPGPCertificate;
import org.bouncycastle.openpgp.operator.bc.BcPGPContentSignerBuilder;
import org.bouncycastle.openpgp.operator.bc.BcPublicKeyKeyEncryptionMethodGenerator;
import org.bouncycastle.openpgp.operator.jcajce.JcaPGPContentSignerBuilder;
import org.bouncycastle.openpgp.operator.jcajce.JcePGPDataEncryptorBuilder;
import org.jspecify.annotations.Nullable;

/** Encrypts a payload with AES-256 and integrity protection, which every OpenPGP program reads. It does not compress. */
final class EncryptStep implements StreamStep {
    private static final int PACKET_SIZE = 64 * 1024;

    private final List<OpenPGPCertificate> recipients;
    private final @Nullable Signer signer;
    private final boolean isArmored;

    /** A certificate, and its unlocked keys. */
    record Signer(OpenPGPCertificate certificate, List<PGPKeyPair> keys) {
        /** Returns the newest key that may sign now. */
        Optional<PGPKeyPair> key() {
            return keys.stream()
                    .filter(key -> KeyFiles.canSign(certificate, key.getKeyID()))
                    .max(Comparator.comparing(key -> key.getPublicKey().getCreationTime()));
        }
    }

    EncryptStep(List<OpenPGPCertificate> recipients, @Nullable Signer signer, boolean isArmored) {
        this.recipients = recipients;
        this.signer = signer;
        this.isArmored = isArmored;
    }

    @Override
    public void apply(StepInput input, StepOutput output) throws IOException, StepException {
        StepResults.addSuffix(input, output, ".pgp", "application/octet-stream");
        try {
            PGPEncryptedDataGenerator encryption = newEncryption();
            PGPSignatureGenerator signature = signer == null ? null : newSignature(signer);
            try (OutputStream result = isArmored
                            ? ArmoredOutputStream.builder().clearHeaders().build(output.bytes())
                            : output.bytes();
                    OutputStream content = encryption.open(result, new byte[PACKET_SIZE])) {
                write(input, signature, content);
            }
        } catch (PGPException e) {
            throw new StepException("it cannot be encrypted or signed with these keys: " + Failures.describe(e), e);
        }
    }

    private static void write(StepInput input, @Nullable PGPSignatureGenerator signature, OutputStream content)
            throws IOException, PGPException {
        if (signature != null) {
            signature.generateOnePassVersion(false).encode(content);
        }
        try (OutputStream data = new PGPLiteralDataGenerator()
                .open(
                        content,
                        PGPLiteralData.BINARY,
                        requireNonNullElse(input.name(), ""),
                        Date.from(Instant.now()),
                        new byte[PACKET_SIZE])) {
            StepResults.copy(
                    input.bytes(),
                    data,
                    signature == null
                            ? StepResults.BlockListener.NONE
                            : (block, count) -> signature.update(block, 0, count));
        }
        if (signature != null) {
            signature.generate().encode(content);
        }
    }

    /** Keys are chosen for each payload, because one can expire while the node runs. */
    private PGPEncryptedDataGenerator newEncryption() throws StepException {
        PGPEncryptedDataGenerator encryption = new PGPEncryptedDataGenerator(
                new JcePGPDataEncryptorBuilder(SymmetricKeyAlgorithmTags.AES_256).setWithIntegrityPacket(true));
        for (OpenPGPCertificate recipient : recipients) {
            PGPPublicKey key = KeyFiles.encryptionKey(recipient).orElseThrow(() -> unusable(recipient, "encrypt"));
            encryption.addMethod(new BcPublicKeyKeyEncryptionMethodGenerator(key));
        }
        return encryption;
    }

    private static PGPSignatureGenerator newSignature(Signer signer) throws PGPException, StepException {
        PGPKeyPair key = signer.key().orElseThrow(() -> unusable(signer.certificate(), "sign"));
        PGPPublicKey publicKey = key.getPublicKey();
        PGPSignatureGenerator signature = new PGPSignatureGenerator(
                KeyFiles.needsBouncyCastle(publicKey)
                        ? new BcPGPContentSignerBuilder(publicKey.getAlgorithm(), HashAlgorithmTags.SHA512)
                        : new JcaPGPContentSignerBuilder(publicKey.getAlgorithm(), HashAlgorithmTags.SHA256),
                publicKey);
        signature.init(PGPSignature.BINARY_DOCUMENT, key.getPrivateKey());
        return signature;
    }

    private static StepException unusable(OpenPGPCertificate certificate, String use) {
        return new StepException(
                "the key " + KeyFiles.id(certificate.getKeyIdentifier().getKeyId())
                        + " has expired, is revoked or may not " + use + ". Replace its file, and reload the node");
    }
}
