package dev.cloakroom.connectors.xslt;

import dev.cloakroom.server.config.YamlSection;
import dev.cloakroom.server.config.YamlValue;
import java.time.Duration;

/** Reads the keys of an inbox's map, and supplies their defaults. */
final class MapReader {
    private static final int MAX_CONCURRENCY = 64;

    private MapReader() {}

    static XsltStep mapping(YamlValue value) {
        YamlSection map = value.asSection("xslt", "each", "allowNoRecords", "timeout", "concurrency");
        String each =
                map.get("each").map(name -> name.parse(MapReader::elementName)).orElse(null);
        boolean allowNoRecords =
                map.get("allowNoRecords").map(YamlValue::asBoolean).orElse(false);
        Duration timeout =
                map.get("timeout").map(time -> time.asDurationUpToDays(1)).orElse(XsltStep.DEFAULT_TIMEOUT);
        int concurrency = map.get("concurrency")
                .map(count -> count.asPositiveInt(MAX_CONCURRENCY))
                .orElse(XsltStep.DEFAULT_CONCURRENCY);
        YamlValue xslt = map.require("xslt");
        return xslt.parse(unused -> new XsltStep(xslt.asPath(), each, allowNoRecords, timeout, concurrency));
    }

    private static String elementName(String text) {
        if (!text.matches("[\\p{L}_][\\p{L}\\p{M}\\p{N}._-]*")) {
            throw new IllegalArgumentException("must be an element's name, with no prefix, path or brackets");
        }
        return text;
    }
}
