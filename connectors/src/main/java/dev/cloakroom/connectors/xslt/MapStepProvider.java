package dev.cloakroom.connectors.xslt;

import dev.cloakroom.connectors.common.ElementNames;
import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.time.Duration;
import java.util.List;

/** Reads the settings of an XSLT map. All maps from one provider share its idle worker processes. */
public final class MapStepProvider implements StepProvider {
    private static final int MAX_CONCURRENCY = 64;

    private final WorkerPool workers = new WorkerPool();

    @Override
    public String type() {
        return "map";
    }

    @Override
    public List<String> keys() {
        return List.of("xslt", "each", "allowNoRecords", "timeout", "concurrency");
    }

    @Override
    public StreamStep parse(ConfigSection map) {
        String each =
                map.get("each").map(name -> name.parse(ElementNames::parse)).orElse(null);
        boolean allowNoRecords =
                map.get("allowNoRecords").map(ConfigValue::asBoolean).orElse(false);
        Duration timeout =
                map.get("timeout").map(time -> time.asDurationUpToDays(1)).orElse(XsltStep.DEFAULT_TIMEOUT);
        int concurrency = map.get("concurrency")
                .map(count -> count.asPositiveInt(MAX_CONCURRENCY))
                .orElse(XsltStep.DEFAULT_CONCURRENCY);
        ConfigValue xslt = map.require("xslt");
        return xslt.parse(
                unused -> new XsltStep(workers, xslt.asInputFile(), each, allowNoRecords, timeout, concurrency));
    }
}
