package dev.cloakroom.connectors.xslt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.contracts.StepContract;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class XsltStepContractTest extends StepContract {
    @TempDir
    static Path folder;

    @Override
    protected StreamStep newStep() throws IOException {
        String template = "<xsl:template match='order'><sale n='{@id}'/></xsl:template>";
        return new XsltStep(TestMaps.WORKERS, TestMaps.stylesheet(folder.resolve("map.xsl"), template), "order");
    }

    @Override
    protected byte[] sample() {
        return "<orders><order id='7'/></orders>".getBytes(UTF_8);
    }

    @Override
    protected byte[] expectedResult() {
        return "<?xml version=\"1.0\" encoding=\"UTF-8\"?><orders><sale n=\"7\"/></orders>".getBytes(UTF_8);
    }

    @Override
    protected Optional<byte[]> rejectedSample() {
        return Optional.of("<orders><order></orders>".getBytes(UTF_8));
    }

    @Test
    void theMapHasItsOwnTimeout() throws IOException {
        assertThat(newStep().idleTimeout()).isEmpty();
    }

    @Test
    void theTypeIsRegistered() {
        assertThat(ServiceLoader.load(StepProvider.class))
                .extracting(StepProvider::type)
                .contains("map");
    }
}
