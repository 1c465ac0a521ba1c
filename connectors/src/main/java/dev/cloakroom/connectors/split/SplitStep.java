package dev.cloakroom.connectors.split;

import dev.cloakroom.connectors.xml.BoundedXmlReader;
import dev.cloakroom.connectors.xml.XmlErrors;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import net.sf.saxon.s9api.Processor;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Makes a result of each outermost element with a local name. A record of any size streams. */
final class SplitStep implements StreamStep {
    private final String each;

    SplitStep(String each) {
        this.each = each;
    }

    @Override
    public Effect effect() {
        return Effect.SPLITS;
    }

    @Override
    public void apply(StepInput input, StepOutput output) throws IOException, StepException {
        // A processor remembers every name that it has seen, so documents do not share one.
        RecordWriter records = new RecordWriter(each, new Processor(false), input.name(), output);
        try {
            new BoundedXmlReader(input.bytes(), XmlErrors.ofStep("split")).parseOrReject(records);
        } catch (IOException e) {
            StepException rejection = ExceptionUtils.throwableOfType(e, StepException.class);
            if (rejection != null) {
                throw rejection;
            }
            throw e;
        }
        if (records.count() == 0) {
            throw new StepException("it has no element named " + each);
        }
    }
}
