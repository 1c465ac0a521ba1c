package dev.cloakroom.client;

import dev.cloakroom.protocol.Placeholder;
import java.io.InputStream;
import java.util.Map;

/**
 * What a {@link PlaceholderConsumer} hands to your code. The same delivery can arrive twice, under the same {@link
 * Placeholder#deliveryid}.
 *
 * @param properties those that the sender gave
 * @param payload resumes a broken download, and fails before its last bytes if they are not those that were sent. It
 *     is closed for you
 */
public record Arrival(Placeholder placeholder, Map<String, String> properties, InputStream payload) {}
