package dev.cloakroom.connectors.split;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cloakroom.connectors.common.Steps;
import dev.cloakroom.contracts.StepContract;
import dev.cloakroom.contracts.TestStepOutput.Result;
import dev.cloakroom.spi.step.StreamStep;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SplitStepTest extends StepContract {
    private static final String DECLARATION = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>";

    @Override
    protected StreamStep newStep() throws Exception {
        return new SplitStep("order");
    }

    @Override
    protected byte[] sample() throws Exception {
        return "<all><order>1</order><order>2</order></all>".getBytes(UTF_8);
    }

    @Override
    protected byte[] expectedResult() throws Exception {
        return (DECLARATION + "<order>1</order>").getBytes(UTF_8);
    }

    @Override
    protected Optional<byte[]> rejectedSample() throws Exception {
        return Optional.of("<all><Order/></all>".getBytes(UTF_8));
    }

    @Test
    void eachRecordKeepsItsNamespacesAndItsExactText() throws Exception {
        String document =
                "<?xml version='1.0' encoding='UTF-16'?><all xmlns='urn:a' xmlns:b='urn:b'><head>dropped</head>"
                        + "<order n='1&#10;'>ü😀&#13;<order/><!--c--></order><group><b:order xmlns=''><![CDATA[<]]></b:order></group></all>";

        assertThat(Steps.apply(newStep(), "batch-7.xml", document.getBytes(StandardCharsets.UTF_16)))
                .extracting(
                        Result::name,
                        Result::properties,
                        result -> new String(result.bytes(), UTF_8).replace(DECLARATION, ""))
                .containsExactly(
                        tuple(
                                "batch-7-1.xml",
                                Map.of("index", "1"),
                                "<order xmlns=\"urn:a\" xmlns:b=\"urn:b\" n=\"1&#xA;\">ü😀&#xD;<order/><!--c--></order>"),
                        tuple("batch-7-2.xml", Map.of("index", "2"), "<b:order xmlns:b=\"urn:b\">&lt;</b:order>"));
    }

    @Test
    void aDocumentThatEndsEarlyIsRefused() {
        assertThatThrownBy(() -> Steps.apply(newStep(), "a", "<all><order/>\n".getBytes(UTF_8)))
                .hasMessageContainingAll("The step split", "line 2");
    }
}
