package dev.cloakroom.connectors.pgp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.bouncycastle.bcpg.HashAlgorithmTags;
import org.bouncycastle.bcpg.PublicKeyAlgorithmTags;
import org.bouncycastle.openpgp.PGPException;
import org.bouncycastle.openpgp.PGPKeyPair;
import org.bouncycastle.openpgp.PGPPublicKey;
import org.bouncycastle.openpgp.PGPSecretKey;
import org.bouncycastle.openpgp.PGPSecretKeyRing;
import org.bouncycastle.openpgp.api.OpenPGPCertificate;
import org.bouncycastle.openpgp.api.OpenPGPDefaultPolicy;
import org.bouncycastle.openpgp.api.OpenPGPImplementation;
import org.bouncycastle.openpgp.api.OpenPGPKeyReader;
import org.bouncycastle.openpgp.api.OpenPGPPolicy;
import org.bouncycastle.openpgp.operator.bc.BcPBESecretKeyDecryptorBuilder;
import org.bouncycastle.openpgp.operator.jcajce.JcaPGPDigestCalculatorProviderBuilder;

/** Reads OpenPGP keys from the files that a setting names, as {@code gpg --export} writes them with or without {@code --armor}. */
final class KeyFiles {
    private static final Pattern ARMORED_BLOCK =
            Pattern.compile("-----BEGIN PGP .*?-----END PGP [A-Z ]+-----", Pattern.DOTALL);

    /** Also accepts the older keys that GnuPG accepts, since an operator has chosen each key. */
    @SuppressWarnings("deprecation") // ElGamal is deprecated, and still in use.
    private static final OpenPGPPolicy POLICY = new OpenPGPDefaultPolicy()
            .acceptCertificationSignatureHashAlgorithm(HashAlgorithmTags.SHA1)
            .acceptPublicKeyAlgorithmWithMinimalStrength(PublicKeyAlgorithmTags.DSA, 1024)
            .acceptPublicKeyAlgorithmWithMinimalStrength(PublicKeyAlgorithmTags.ELGAMAL_ENCRYPT, 2000);

    private KeyFiles() {}

    /** Reads every key in a file, or in a list of files. */
    static List<OpenPGPCertificate> read(ConfigValue files) {
        if (files.asListOrSingle().isEmpty()) {
            throw files.error("is empty");
        }
        return files.asListOrSingle().stream()
                .flatMap(file -> readFile(file).stream())
                .toList();
    }

    /** Unlocks the private keys among the certificates, with the setting {@code passphrase}. */
    static List<PGPKeyPair> unlock(List<OpenPGPCertificate> keys, ConfigValue files, ConfigSection settings) {
        char[] passphrase =
                settings.get("passphrase").map(ConfigValue::asString).orElse("").toCharArray();
        List<PGPKeyPair> pairs = new ArrayList<>();
        for (OpenPGPCertificate key : keys) {
            if (!(key.getPGPKeyRing() instanceof PGPSecretKeyRing ring)) {
                throw files.error(
                        "holds a public key, but needs a private one. Export it with gpg --export-secret-keys");
            }
            for (PGPSecretKey secret : ring) {
                try {
                    if (!secret.isPrivateKeyEmpty()) {
                        pairs.add(secret.extractKeyPair(
                                new BcPBESecretKeyDecryptorBuilder(new JcaPGPDigestCalculatorProviderBuilder().build())
                                        .build(passphrase)));
                    }
                } catch (PGPException e) {
                    throw settings.get("passphrase").isPresent()
                            ? settings.require("passphrase").error("does not unlock the key " + id(secret.getKeyID()))
                            : files.error("is locked. Set passphrase");
                }
            }
        }
        return pairs;
    }

    /** Whether the certificate allows its key with this id to sign now. The library caches its checks without a lock. */
    static boolean canSign(OpenPGPCertificate certificate, long keyId) {
        synchronized (certificate) {
            return certificate.getSigningKeys().stream()
                    .anyMatch(key -> key.getPGPPublicKey().getKeyID() == keyId);
        }
    }

    /** Returns the newest of a certificate's keys that may encrypt now. */
    static Optional<PGPPublicKey> encryptionKey(OpenPGPCertificate certificate) {
        synchronized (certificate) {
            return certificate.getEncryptionKeys().stream()
                    .map(OpenPGPCertificate.OpenPGPComponentKey::getPGPPublicKey)
                    .max(Comparator.comparing(PGPPublicKey::getCreationTime));
        }
    }

    /** The JDK hashes several times as fast as Bouncy Castle, but lacks some curves and hashes of the other algorithms. */
    @SuppressWarnings("deprecation") // GnuPG writes Ed25519 keys with the legacy tag.
    static boolean needsBouncyCastle(PGPPublicKey key) {
        return key.getAlgorithm() != PublicKeyAlgorithmTags.RSA_GENERAL
                && key.getAlgorithm() != PublicKeyAlgorithmTags.EDDSA_LEGACY;
    }

    /** Returns a key's id as GnuPG shows it. */
    static String id(long keyId) {
        return HexFormat.of().withUpperCase().toHexDigits(keyId);
    }

    private static List<OpenPGPCertificate> readFile(ConfigValue file) {
        List<OpenPGPCertificate> keys = new ArrayList<>();
        byte[] bytes;
        try {
            bytes = Files.readAllBytes(file.asInputFile());
        } catch (IOException e) {
            throw file.error("cannot be read: " + Failures.describe(e));
        }
        // Without its NUL bytes, armor that PowerShell has saved as UTF-16 is ASCII too.
        List<byte[]> blocks = ARMORED_BLOCK
                .matcher(new String(bytes, ISO_8859_1).replace("\0", ""))
                .results()
                .map(block ->
                        block.group().replaceAll("(?m)^[ \\t]+|[ \\t]+$", "").getBytes(ISO_8859_1))
                .toList();
        try {
            for (byte[] block : blocks.isEmpty() ? List.of(bytes) : blocks) {
                keys.addAll(new OpenPGPKeyReader(OpenPGPImplementation.getInstance(), POLICY)
                        .parseKeysOrCertificates(block));
            }
        } catch (IOException | RuntimeException e) {
            keys.clear();
        }
        if (keys.isEmpty()) {
            throw file.error("is not a complete OpenPGP key. Export one with gpg --armor --output FILE --export");
        }
        return keys;
    }
}
