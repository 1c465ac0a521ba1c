package dev.cloakroom.connectors.promote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.connectors.common.Steps;
import dev.cloakroom.connectors.common.TestSettings;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.step.StepException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PromoteStepTest {
    private static final String ORDER = """
            <o:order xmlns:o="urn:o"><lines><customer id="inner"/></lines><customer/><customer id="acme"> Acme <b>Ltd</b>
            </customer><party role="seller"><name>S</name></party><party o:role="buyer"><name>B</name></party></o:order>""";

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '"',
            value = {
                "/order/customer/@id, acme",
                "//customer/@id, inner",
                "/order/customer[2], Acme Ltd",
                "/*/party[@role='buyer']/name/text(), B",
                "/order//name, S",
                "/order/customer, \"\"",
                "/order/party[3],",
                "/customer,"
            })
    void aPathFindsItsFirstValue(String path, String expected) throws Exception {
        assertThat(promote(Map.of("xml", Map.of("p", path)), ORDER.getBytes(UTF_8))
                        .get("p"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "order",
                "/o:order",
                "/order/..",
                "/order[last()]",
                "/order/@id/a",
                "/a | /b",
                "count(/a)",
                "/a[b='c']",
                "/a/"
            })
    void otherXPathIsRefused(String path) {
        assertThatThrownBy(() -> promote(Map.of("xml", Map.of("p", path)), new byte[0]))
                .isInstanceOf(ConfigException.class);
    }

    @ParameterizedTest
    @CsvSource({"/customer/id, größe", "/lines/1/n, 1.50", "/a~1b, true", "/none,", "/customer,", "/customer/id/more,"})
    void aPointerFindsItsValue(String pointer, String expected) throws Exception {
        String json = "{'skip': ['" + "x".repeat(200_000)
                + "'], 'customer': {'id': 'größe'}, 'lines': [{'n': 1}, {'n': 1.50}], 'a/b': true, 'none': null}";

        assertThat(promote(
                                Map.of("json", Map.of("p", pointer)),
                                json.replace('\'', '"').getBytes(UTF_8))
                        .get("p"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"UTF-8, '\uFEFF'", "UTF-16, ''", "x-UTF-16LE-BOM, ''", "UTF-8, ' \r\n'"})
    void theContentDecidesBetweenXmlAndJson(String charset, String prefix) throws Exception {
        Map<String, Object> settings =
                Map.of("xml", Map.of("p", "/a"), "json", Map.of("p", "/a"), "name", "(?<Region>[a-z]+)-.*");

        assertThat(promote(settings, (prefix + "<a>ü</a>").getBytes(charset)))
                .isEqualTo(Map.of("p", "ü", "region", "north"));
        assertThat(promote(settings, (prefix + "{\"a\": \"ü\"}").getBytes(charset)))
                .isEqualTo(Map.of("p", "ü", "region", "north"));
        assertThat(promote(settings, (prefix + "a,b").getBytes(charset))).isEqualTo(Map.of("region", "north"));
    }

    @Test
    void aLongValueAndUndecodableTextAreRefused() {
        Map<String, Object> settings = Map.of("xml", Map.of("p", "/a"), "json", Map.of("p", "/a"));

        assertThatThrownBy(() -> promote(settings, ("<a>x" + " ".repeat(9_000) + "x</a>").getBytes(UTF_8)))
                .hasMessageContaining("over 1024");
        assertThatThrownBy(() -> promote(settings, "{\"a\": \"ü\"}".getBytes(StandardCharsets.ISO_8859_1)))
                .isInstanceOf(StepException.class);
        assertThatThrownBy(() -> promote(settings, "{\"b\": [1".getBytes(UTF_8)))
                .hasMessageContaining("not JSON");
    }

    private static Map<String, String> promote(Map<String, Object> settings, byte[] document) throws Exception {
        return Steps.apply(
                        new PromoteStepProvider().parse(TestSettings.of(Path.of("."), settings)), "north-1", document)
                .get(0)
                .properties();
    }
}
