package dev.cloakroom.common.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMException;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/**
 * A certificate and its key, read from PEM files. Invalid input causes an {@link IllegalArgumentException} whose
 * message completes a sentence that starts with the setting's name.
 */
public final class TlsCertificate {
    private final KeyStore store;
    private final String password = UUID.randomUUID().toString();

    private final Instant expiry;

    public TlsCertificate(List<Certificate> chain, PrivateKey key) {
        expiry = ((X509Certificate) chain.get(0)).getNotAfter().toInstant();
        try {
            requirePair(chain.get(0), key);
            store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setKeyEntry("node", key, password.toCharArray(), chain.toArray(Certificate[]::new));
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalArgumentException(
                    "does not match the certificate, which must come first in its file, before its issuers", e);
        }
    }

    /** Reads the keys {@code certificate} and {@code key}. */
    public static TlsCertificate read(ConfigSection tls) {
        ConfigValue certificate = tls.require("certificate");
        ConfigValue key = tls.require("key");
        List<Certificate> chain = certificate.parse(unused -> readChain(certificate.asInputFile()));
        return key.parse(unused -> new TlsCertificate(chain, readKey(key.asInputFile())));
    }

    public static List<Certificate> readChain(Path file) {
        List<Certificate> chain = new ArrayList<>();
        for (Object entry : readPemEntries(file)) {
            if (entry instanceof X509CertificateHolder certificate) {
                try {
                    chain.add(new JcaX509CertificateConverter().getCertificate(certificate));
                } catch (GeneralSecurityException e) {
                    throw new IllegalArgumentException("has a certificate that cannot be read", e);
                }
            }
        }
        if (chain.isEmpty()) {
            throw new IllegalArgumentException(
                    "holds no certificate in PEM form, which starts with -----BEGIN CERTIFICATE-----");
        }
        return chain;
    }

    public static PrivateKey readKey(Path file) {
        for (Object entry : readPemEntries(file)) {
            if ((entry instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : entry) instanceof PrivateKeyInfo key) {
                try {
                    return new JcaPEMKeyConverter()
                            .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
                            .getPrivateKey(key);
                } catch (PEMException e) {
                    throw new IllegalArgumentException("has a key of a type that the JVM does not support", e);
                }
            }
        }
        throw new IllegalArgumentException(
                "holds no private key in PEM form, or the key has a passphrase. Remove a passphrase with "
                        + "openssl pkey");
    }

    public Instant expiry() {
        return expiry;
    }

    public KeyStore store() {
        return store;
    }

    /** Returns the key store's password, which each process generates at random. */
    public String password() {
        return password;
    }

    private static List<Object> readPemEntries(Path file) {
        // A chain is often several files joined together, so a byte-order mark can stand before any entry.
        try (PEMParser parser =
                new PEMParser(new StringReader(new String(Files.readAllBytes(file), UTF_8).replace("\uFEFF", "")))) {
            List<Object> entries = new ArrayList<>();
            for (Object entry = parser.readObject(); entry != null; entry = parser.readObject()) {
                entries.add(entry);
            }
            return entries;
        } catch (FileSystemException e) {
            throw new IllegalArgumentException("cannot be read: " + Failures.describe(e), e);
        } catch (IOException | RuntimeException e) {
            throw new IllegalArgumentException("is not a complete PEM file", e);
        }
    }

    private static void requirePair(Certificate certificate, PrivateKey key) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        if (!signature.verify(signed)) {
            throw new GeneralSecurityException("The key does not match the certificate");
        }
    }
}
