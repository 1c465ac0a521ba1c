package dev.cloakroom.protocol;

import java.net.URI;
import java.time.Instant;

/**
 * A problem that needs an operator. This is also the {@code data} of the CloudEvent that a webhook gets.
 *
 * @param kind such as {@code suspended} or {@code missing}
 * @param state {@code firing} or {@code resolved}
 * @param subject what it is about, such as an outlet. Together with the kind, it identifies the alert
 * @param count how many deliveries, files or transactions it concerns
 * @param url the page of the console that shows the problem
 * @param since when it fired
 */
public record Alert(String kind, String state, String subject, String text, long count, URI url, Instant since) {

    public static final String TYPE = "dev.cloakroom.alert.v1";
}
