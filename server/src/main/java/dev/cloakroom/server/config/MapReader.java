package dev.cloakroom.server.config;

import dev.cloakroom.routes.map.Mapping;
import java.time.Duration;

/** Reads the keys of an inbox's map, and supplies their defaults. */
final class MapReader {
    private static final int MAX_CONCURRENCY = 64;

    private MapReader() {}

    static Mapping mapping(Value value) {
        Section map = value.section("xslt", "each", "allowNoRecords", "timeout", "concurrency");
        String each =
                map.get("each").map(name -> name.as(MapReader::elementName)).orElse(null);
        boolean allowNoRecords = map.get("allowNoRecords").map(Value::flag).orElse(false);
        Duration timeout = map.get("timeout").map(time -> time.durationUpTo(1)).orElse(Mapping.DEFAULT_TIMEOUT);
        int concurrency = map.get("concurrency")
                .map(count -> count.count(MAX_CONCURRENCY))
                .orElse(Mapping.DEFAULT_CONCURRENCY);
        Value xslt = map.require("xslt");
        return xslt.as(unused -> new Mapping(xslt.file(), each, allowNoRecords, timeout, concurrency));
    }

    private static String elementName(String text) {
        if (!text.matches("[\\p{L}_][\\p{L}\\p{M}\\p{N}._-]*")) {
            throw new IllegalArgumentException("must be an element's name, with no prefix, path or brackets");
        }
        return text;
    }
}
