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
 * The token that authenticates the client, and the certificates that authenticate the node.
 *
 * @param trust the TLS context with the trusted certificates, or null for the JVM's default
 */
record Credentials(@Nullable String secret, @Nullable SSLContext trust) {
    static final Credentials NONE = new Credentials(null, null);

    Credentials withSecret(String newSecret) {
        if (!newSecret.strip().matches("[!-~]+")) {
            throw new IllegalArgumentException("A token's secret must be printable ASCII without spaces");
        }
        return new Credentials(newSecret.strip(), trust);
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
                throw new GeneralSecurityException("The file contains no certificate");
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(authorities);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, managers.getTrustManagers(), null);
            return new Credentials(secret, context);
        } catch (GeneralSecurityException e) {
            throw new IOException(pem + " must contain only certificates in PEM format.", e);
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
