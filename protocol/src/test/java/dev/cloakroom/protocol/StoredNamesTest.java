package dev.cloakroom.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Compares stored and public names with literal text, so that renaming Java code cannot change them. */
class StoredNamesTest {
    @Test
    void placeholderJson() {
        Placeholder placeholder = new Placeholder(
                "1.0",
                Placeholder.TYPE,
                "/in",
                new UUID(0, 1),
                Instant.parse("2026-12-25T12:00:00Z"),
                "a.xml",
                "text/xml",
                URI.create("/data"),
                new UUID(0, 2),
                new UUID(0, 3),
                "out",
                4,
                5,
                "s",
                "c",
                "me",
                URI.create("/ack"),
                URI.create("/nack"),
                6,
                "t");
        String json = """
                {"specversion":"1.0","type":"dev.cloakroom.placeholder.v1","source":"/in",\
                "id":"00000000-0000-0000-0000-000000000001","time":"2026-12-25T12:00:00.000Z","subject":"a.xml",\
                "datacontenttype":"text/xml","dataref":"/data","messageid":"00000000-0000-0000-0000-000000000002",\
                "deliveryid":"00000000-0000-0000-0000-000000000003","outlet":"out","attempt":4,"size":"5",\
                "sha256":"s","crc32c":"c","sender":"me","ackurl":"/ack","nackurl":"/nack","acktimeoutms":"6",\
                "traceparent":"t"}""";

        assertThat(Json.write(placeholder)).isEqualTo(json);
        assertThat(Json.read(json, Placeholder.class)).isEqualTo(placeholder);
    }
}
