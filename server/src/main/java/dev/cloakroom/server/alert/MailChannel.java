package dev.cloakroom.server.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.engine.settings.AlertChannel;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.sql.alert.AlertDao;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Sends each alert as a plain-text mail.
 *
 * @param server an {@code smtp} or {@code smtps} URL
 */
public record MailChannel(
        URI server, @Nullable String user, @Nullable String password, InternetAddress from, List<InternetAddress> to)
        implements AlertChannel {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    @Override
    public void send(AlertDao.AlertEvent event) throws IOException {
        Alert alert = event.alert();
        MimeMessage mail = new MimeMessage(Session.getInstance(properties())) {
            /** Each try has the same id, so that a mailbox can drop a duplicate. */
            @Override
            protected void updateMessageID() throws MessagingException {
                setHeader("Message-ID", "<" + event.id() + "@cloakroom>");
            }
        };
        try {
            mail.setFrom(from);
            mail.setRecipients(Message.RecipientType.TO, to.toArray(InternetAddress[]::new));
            mail.setSubject("[Cloakroom] " + alert.state() + ": " + alert.kind() + " " + alert.subject(), UTF_8.name());
            mail.setSentDate(Date.from(event.time()));
            mail.setHeader("Auto-Submitted", "auto-generated");
            mail.setText(alert.text() + "\n\n" + alert.url() + "\n", UTF_8.name());
            Transport.send(mail, user, password);
        } catch (MessagingException e) {
            String cause = e instanceof AuthenticationFailedException
                    ? "it has refused the user or the password"
                    : Failures.describe(e).strip();
            throw new IOException("The mail server " + server.getHost() + " has not taken the mail: " + cause, e);
        }
    }

    @Override
    public String toString() {
        return "mail through " + server.getHost();
    }

    /** A login leaves the machine only over TLS. A relay on the same machine gets no STARTTLS, because its certificate is rarely a trusted one. */
    private Properties properties() {
        boolean isImplicitTls = server.getScheme().equals("smtps");
        boolean isLocal = server.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]");
        Properties properties = new Properties();
        Map.of(
                        "host",
                        server.getHost(),
                        "port",
                        server.getPort() >= 0 ? server.getPort() : isImplicitTls ? 465 : 25,
                        "auth",
                        user != null,
                        "ssl.enable",
                        isImplicitTls,
                        "ssl.checkserveridentity",
                        true,
                        "starttls.enable",
                        !isImplicitTls && !isLocal,
                        "starttls.required",
                        !isImplicitTls && !isLocal && user != null,
                        "connectiontimeout",
                        TIMEOUT.toMillis(),
                        "timeout",
                        TIMEOUT.toMillis())
                .forEach((key, value) -> properties.setProperty("mail.smtp." + key, value.toString()));
        return properties;
    }
}
