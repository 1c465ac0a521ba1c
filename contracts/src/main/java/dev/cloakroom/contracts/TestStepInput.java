package dev.cloakroom.contracts;

import dev.cloakroom.spi.step.StepInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Creates a {@link StepInput} whose random access reads the whole stream into memory. */
public final class TestStepInput {
    private TestStepInput() {}

    public static StepInput of(String name, byte[] bytes) {
        return of(name, "application/octet-stream", Map.of(), new ByteArrayInputStream(bytes));
    }

    public static StepInput of(String name, String contentType, Map<String, String> properties, InputStream bytes) {
        return new StepInput(name, contentType, properties, bytes, new StepInput.RandomAccess() {
            private byte @Nullable [] all;

            @Override
            public long size() throws IOException {
                return all().length;
            }

            @Override
            public InputStream openAt(long offset) throws IOException {
                return new ByteArrayInputStream(all(), Math.toIntExact(offset), all().length);
            }

            private byte[] all() throws IOException {
                if (all == null) {
                    all = bytes.readAllBytes();
                }
                return all;
            }
        });
    }
}
