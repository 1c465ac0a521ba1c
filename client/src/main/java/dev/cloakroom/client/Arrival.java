package dev.cloakroom.client;

import dev.cloakroom.protocol.Placeholder;
import java.io.InputStream;
import java.util.Map;

/**
 * One delivery, as a {@link PlaceholderConsumer} passes it to your handler. The same delivery can arrive twice. Use
 * {@link Placeholder#deliveryid} to detect the duplicate.
 *
 * @param placeholder describes the message and this delivery attempt
 * @param properties the properties that the sender set on the message
 * @param payload the payload's bytes. The stream resumes an interrupted download. If the checksum is wrong, it throws
 *     an {@link java.io.IOException} before it returns the last bytes. The consumer closes the stream for you
 */
public record Arrival(Placeholder placeholder, Map<String, String> properties, InputStream payload) {}
