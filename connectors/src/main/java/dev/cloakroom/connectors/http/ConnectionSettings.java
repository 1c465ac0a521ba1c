package dev.cloakroom.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.common.tls.TlsCertificate;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.jetty.client.BasicAuthentication;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.HttpProxy;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * How an outlet reaches its servers.
 *
 * @param trusted the authorities that replace the JVM's, or null to use the JVM's
 * @param identity the client certificate, if any
 * @param proxy it may have a login
 */
public record ConnectionSettings(
        @Nullable KeyStore trusted,
        @Nullable TlsCertificate identity,
        @Nullable URI proxy) {
    static ConnectionSettings read(ConfigSection outlet) {
        ConfigSection tls = outlet.getOrEmpty("tls").asSection("ca", "certificate", "key");
        return new ConnectionSettings(
                tls.get("ca").map(ConnectionSettings::trustStore).orElse(null),
                tls.get("certificate").isPresent() || tls.get("key").isPresent() ? TlsCertificate.read(tls) : null,
                outlet.get("proxy")
                        .map(url -> url.parse(ConnectionSettings::proxyUrl))
                        .orElse(null));
    }

    /** Call it before the client starts. */
    void applyTo(HttpClient client) {
        SslContextFactory.Client tls = new SslContextFactory.Client();
        tls.setTrustStore(trusted);
        if (identity != null) {
            tls.setKeyStore(identity.store());
            tls.setKeyStorePassword(identity.password());
        }
        client.setSslContextFactory(tls);
        if (proxy != null) {
            HttpProxy server = new HttpProxy(proxy.getHost(), proxy.getPort());
            client.getProxyConfiguration().addProxy(server);
            List<String> login = proxyLogin();
            if (!login.isEmpty()) {
                // The login is sent at once, because a payload cannot be sent again after a challenge.
                client.getAuthenticationStore()
                        .addAuthenticationResult(new BasicAuthentication.BasicResult(
                                server.getURI(), HttpHeader.PROXY_AUTHORIZATION, login.get(0), login.get(1), UTF_8));
            }
        }
    }

    /** Returns the user and the password, or nothing. */
    List<String> proxyLogin() {
        String login = proxy == null ? null : proxy.getUserInfo();
        return login == null
                ? List.of()
                : List.of(StringUtils.substringBefore(login, ':'), StringUtils.substringAfter(login, ':'));
    }

    @Override
    public String toString() {
        return proxy == null ? "" : " through the proxy " + proxy.getHost() + ":" + proxy.getPort();
    }

    private static KeyStore trustStore(ConfigValue files) {
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (ConfigValue file : files.asListOrSingle()) {
                for (Certificate authority : file.parse(unused -> TlsCertificate.readChain(file.asInputFile()))) {
                    store.setCertificateEntry("authority " + store.size(), authority);
                }
            }
            return store;
        } catch (GeneralSecurityException | IOException e) {
            throw files.error("cannot be used: " + Failures.describe(e));
        }
    }

    private static URI proxyUrl(String text) {
        if (!text.matches(
                        "http://(([\\w.~!$&'()*+,;=:-]|%\\p{XDigit}{2})+@)?([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:.]+]):\\d{1,5}/?")
                || URI.create(text).getHost() == null) {
            throw new IllegalArgumentException(
                    "must be a URL such as http://proxy.example.org:3128, with a percent-encoded USER:PASSWORD@ if it needs one");
        }
        return URI.create(text);
    }
}
