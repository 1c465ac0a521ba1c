package dev.cloakroom.connectors.http;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.connectors.common.FieldTemplate;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A URL with fields in its path or query. No value can add a segment or a parameter to it, or change its host. */
public final class UrlTemplate {
    private static final Pattern URL_PATTERN = Pattern.compile("(?i)(https?://[^/?#@{}\\s]+)(/[^?#]*)?(\\?[^#]*)?");

    private final String origin;
    private final List<FieldTemplate> segments;
    private final FieldTemplate query;
    private final String pathText;
    private final String queryText;

    /**
     * Throws {@link IllegalArgumentException} for an invalid URL. The message omits the URL, which may hold a secret.
     */
    public UrlTemplate(String text, ZoneId zone) {
        if (text.matches("[^/]*//[^/?]*@.*")) {
            throw new IllegalArgumentException("must not contain credentials. Set them as Authorization under headers");
        }
        Matcher parts = URL_PATTERN.matcher(text);
        if (!parts.matches() || !isUrl(text.replaceAll("[{}]", ""))) {
            throw new IllegalArgumentException(
                    "must be a percent-encoded URL such as https://partner.example.org/in/{name},"
                            + " with fields only after its host");
        }
        origin = parts.group(1);
        if (URI.create(origin).getHost() == null) {
            throw new IllegalArgumentException(
                    "must have a host of ASCII letters, digits, dots and -. A host name with _ needs an alias");
        }
        pathText = requireNonNullElse(parts.group(2), "");
        queryText = requireNonNullElse(parts.group(3), "");
        segments = Stream.of(pathText.split("/", -1))
                .map(part -> FieldTemplate.parse(part, zone))
                .toList();
        query = FieldTemplate.parse(queryText, zone);
    }

    URI urlFor(MessageMetadata message) throws DeliveryException {
        List<String> path = new ArrayList<>();
        for (FieldTemplate template : segments) {
            String segment = template.fill(message, value -> PercentEncoding.encode(value.replaceAll("[/\\\\]", "_")));
            // A server would drop an empty segment, and treat . and .. as the current and the parent folder.
            path.add(template.hasFields() && segment.matches("\\.{0,2}") ? "_" + segment : segment);
        }
        return URI.create(URI.create(origin + String.join("/", path) + query.fill(message, PercentEncoding::encode))
                .toASCIIString());
    }

    /** The literal parts of the configured path. Any of them may be a secret. */
    Stream<String> pathSegments() {
        return Stream.of(pathText.split("/|\\{\\w+}"));
    }

    /** The literal values in the configured query. Any of them may be a secret. */
    Stream<String> queryValues() {
        return Stream.of(queryText.split("[?&]([^=&]*=)?|\\{\\w+}"));
    }

    /** Only the scheme and the host, since the rest may hold a secret. */
    @Override
    public String toString() {
        return origin;
    }

    private static boolean isUrl(String text) {
        try {
            URI url = new URI(text);
            return url.getAuthority() != null
                    && url.getPort() <= 65_535
                    && url.getAuthority().matches("(\\[.*]|[^:]+)(:\\d{1,5})?");
        } catch (URISyntaxException e) {
            return false;
        }
    }
}
