package dev.cloakroom.connectors.validate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.connectors.common.Steps;
import dev.cloakroom.connectors.common.TestSettings;
import dev.cloakroom.contracts.StepContract;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ValidateStepTest extends StepContract {
    private static final String ORDERS = """
            <element name="orders"><complexType><sequence>
              <element name="order" maxOccurs="unbounded"><complexType><simpleContent><extension base="string">
                <attribute name="count" type="int"/><attribute name="id" type="ID"/>
              </extension></simpleContent></complexType></element>
            </sequence></complexType>%s</element>""";

    @TempDir
    Path home;

    @Override
    protected StreamStep newStep() throws Exception {
        return step(ORDERS.formatted(""));
    }

    @Override
    protected byte[] sample() throws Exception {
        return orders(1_000, i -> "<order count='1'/>");
    }

    @Override
    protected byte[] expectedResult() throws Exception {
        return new byte[0];
    }

    @Override
    protected Optional<byte[]> rejectedSample() throws Exception {
        return Optional.of("not XML".getBytes(UTF_8));
    }

    @Test
    void anInvalidValueIsReportedWithItsLine() {
        assertThatThrownBy(() ->
                        Steps.apply(newStep(), "a", orders(5, i -> i == 3 ? "<order count='many'/>" : "<order/>")))
                .hasMessageContainingAll("The step validate", "line 5", "many");
    }

    @Test
    void aDocumentCannotChooseItsOwnSchema() throws Exception {
        Path own = Files.writeString(home.resolve("own.xsd"), schema("<element name='other'/>"));
        String document = "<other xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance' xsi:noNamespaceSchemaLocation='"
                + own.toUri() + "'/>";

        assertThatThrownBy(() -> Steps.apply(newStep(), "a", document.getBytes(UTF_8)))
                .hasMessageContaining("other");
    }

    @Test
    void whatTheValidatorKeepsIsLimited() throws Exception {
        StreamStep withKey =
                step(ORDERS.formatted("<unique name='u'><selector xpath='none'/><field xpath='@count'/></unique>"));
        byte[] many = orders(300_000, i -> "<order/>");

        assertThat(Steps.apply(newStep(), "a", many)).hasSize(1);
        assertThatThrownBy(() -> Steps.apply(withKey, "a", many)).hasMessageContaining("split it first");
        assertThatThrownBy(() -> Steps.apply(newStep(), "a", orders(120_000, i -> "<order id='i" + i + "'/>")))
                .hasMessageContaining("ID or IDREF");
        assertThatThrownBy(() ->
                        Steps.apply(newStep(), "a", orders(1, i -> "<order>" + "x".repeat(5 << 20) + "</order>")))
                .hasMessageContaining("the text at line 2");
    }

    @Test
    void aSchemaIncludesLocalFilesAndNoOthers() throws Exception {
        Files.writeString(
                home.resolve("größe 1.xsd"), "<!DOCTYPE schema SYSTEM 'XMLSchema.dtd'>" + schema(ORDERS.formatted("")));

        assertThat(Steps.apply(step("<include schemaLocation='größe 1.xsd'/>"), "a", sample()))
                .hasSize(1);
        assertThatThrownBy(() -> step("<include schemaLocation='missing.xsd'/>"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("missing.xsd");
        assertThatThrownBy(() -> step("<include schemaLocation='unknown://schemas/a.xsd'/>"))
                .hasMessageContaining("fetches nothing");
    }

    private StreamStep step(String declarations) throws IOException {
        Files.writeString(home.resolve("a.xsd"), schema(declarations));
        return new ValidateStepProvider().parse(TestSettings.of(home, Map.of("xsd", "a.xsd")));
    }

    private static String schema(String declarations) {
        return "<x:schema xmlns:x='http://www.w3.org/2001/XMLSchema'>"
                + declarations.replaceAll("(</?|(type|base)=\")", "$1x:") + "</x:schema>";
    }

    private static byte[] orders(int count, IntFunction<String> order) {
        return IntStream.range(0, count)
                .mapToObj(order)
                .collect(Collectors.joining("\n", "<orders>\n", "</orders>"))
                .getBytes(UTF_8);
    }
}
