package dev.cloakroom.client;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * How a client proves itself to a node, and the node to it.
 *
 * @param trust null for the JVM's own
 */
record Credentials(@Nullable String secret, @Nullable SSLContext trust) {
    static final Credentials NONE = new Credentials(null, null);

    Credentials withSecret(String other) {
        if (!other.strip().matches("[!-~]+")) {
            throw new IllegalArgumentException("A token's secret is ASCII, with no space");
        }
        return new Credentials(other.strip(), trust);
    }

    Credentials trusting(Path pem) throws IOException {
        try (InputStream bytes = Files.newInputStream(pem)) {
            KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
            authorities.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(bytes)) {
                authorities.setCertificateEntry(Integer.toString(authorities.size()), certificate);
            }
            if (authorities.size() == 0) {
                throw new GeneralSecurityException("It is empty");
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(authorities);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, managers.getTrustManagers(), null);
            return new Credentials(secret, context);
        } catch (GeneralSecurityException e) {
            throw new IOException(pem + " must hold certificates in PEM form, and nothing else.", e);
        }
    }

    Optional<String> authorization() {
        return Optional.ofNullable(secret).map(text -> "Bearer " + text);
    }

    @Override
    public String toString() {
        return "Credentials";
    }
}
