package dev.cloakroom.routes.step;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.step.StepException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.input.BrokenInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.output.BrokenOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StepRunTest {

    private final ByteArrayOutputStream result = new ByteArrayOutputStream();
    private final IOException damaged = new IOException("damaged");

    @Test
    void aStepCannotUseItsStreamsAfterItHasReturned() throws IOException {
        CompletableFuture<InputStream> in = new CompletableFuture<>();
        CompletableFuture<OutputStream> out = new CompletableFuture<>();

        run(InputStream.nullInputStream(), result).apply((input, output) -> {
            in.complete(input.bytes());
            out.complete(output.bytes());
            output.bytes().write('a');
        });

        assertThatThrownBy(in.join()::read).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> out.join().write(new byte[1 << 20])).isInstanceOf(IOException.class);
        assertThat(result.toString(UTF_8)).isEqualTo("a");
    }

    @Test
    void damageIsFoundInTheInputThatAStepDoesNotRead() {
        StepRun run = run(CloseShieldInputStream.wrap(new BrokenInputStream(() -> damaged)), result);

        assertThatThrownBy(() -> run.apply((input, output) -> {})).isSameAs(damaged);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStepCannotHideAFailedWrite(boolean blamesTheInput) {
        StepRun run = run(InputStream.nullInputStream(), new BrokenOutputStream((Throwable) damaged) {
            @Override
            public void flush() {}
        });

        assertThatThrownBy(() -> run.apply((input, output) -> {
                    try {
                        output.bytes().write(new byte[1 << 20]);
                    } catch (IOException e) {
                        if (blamesTheInput) {
                            throw new StepException("Bad input.");
                        }
                    }
                }))
                .isSameAs(damaged);
    }

    @Test
    void aContentTypeWithALineBreakIsRefused() {
        StepRun run = run(InputStream.nullInputStream(), result);

        assertThatThrownBy(() -> run.apply((input, output) -> output.setContentType("a\r\nb")))
                .isInstanceOf(IllegalArgumentException.class);
    }

    private static StepRun run(InputStream input, OutputStream output) {
        StepRun.Source source = new StepRun.Source() {
            @Override
            public InputStream openVerified() {
                return input;
            }

            @Override
            public InputStream openAt(long offset) {
                throw new UnsupportedOperationException();
            }

            @Override
            public long size() {
                throw new UnsupportedOperationException();
            }
        };
        return new StepRun(new PayloadAttributes("a", "text/plain", Map.of()), source, new StepRun.Results() {
            @Override
            public OutputStream begin(PayloadAttributes attributes) {
                return output;
            }

            @Override
            public void end(PayloadAttributes attributes) {}

            @Override
            public void requireRoomFor(long bytes) {}
        });
    }
}
