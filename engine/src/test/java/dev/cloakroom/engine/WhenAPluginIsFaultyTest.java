package dev.cloakroom.engine;

import static dev.cloakroom.engine.TestEngine.afterAttempts;
import static dev.cloakroom.engine.TestEngine.inbox;
import static dev.cloakroom.engine.TestEngine.outlet;
import static dev.cloakroom.engine.TestEngine.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.engine.plugin.GuardedStep;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.CannotCreateTransactionException;

/** A plug-in that throws, hangs or cannot be opened loses no payload, and stops no other outlet. */
class WhenAPluginIsFaultyTest {
    private static final Optional<Duration> SHORT = Optional.of(Duration.ofMillis(200));

    private final List<String> received = new CopyOnWriteArrayList<>();
    private final Semaphore hang = new Semaphore(0);
    private final String faulty = "faulty-" + UUID.randomUUID();

    private final Outlet healthy = (attempt, payload) -> {
        received.add(new String(payload.open().readAllBytes(), UTF_8));
        return Outlet.Written.NON_TRANSACTIONAL;
    };

    @AfterEach
    void endTheHang() {
        hang.release(100);
    }

    @Test
    void anOutletThatThrowsFailsOnlyItsAttempt() throws Exception {
        assertFailsAlone(
                context -> (attempt, payload) -> {
                    throw new NoClassDefFoundError("secret");
                },
                "NoClassDefFoundError");
    }

    @Test
    void theMessageOfAnOutletsIoExceptionIsNotShown() throws Exception {
        assertFailsAlone(
                context -> (attempt, payload) -> {
                    throw new IOException("401 for https://example.org/?token=secret");
                },
                "IOException");
    }

    @Test
    void aFailureOfAnOutletsOwnTransactionCountsAsAnAttempt() throws Exception {
        assertFailsAlone(
                context -> (attempt, payload) -> {
                    throw new CannotCreateTransactionException("secret");
                },
                "failed unexpectedly");
    }

    @Test
    void anErrorCodeThatCannotBeStoredCountsAsAnAttempt() throws Exception {
        assertFailsAlone(
                context -> (attempt, payload) -> {
                    throw DeliveryException.retryable("a\0b", "text");
                },
                "IllegalArgumentException");
    }

    @Test
    void anOutletCannotTakeAFileThatItWasNotOffered() throws Exception {
        assertFailsAlone(
                context -> (attempt, payload) -> {
                    payload.open().skipNBytes(4);
                    return new Outlet.Written(() -> {}, true, Map.of(), List.of());
                },
                "was not offered");
    }

    @Test
    void anOutletThatIgnoresInterruptsTimesOut() throws Exception {
        assertFailsAlone(
                new OutletDefinition() {
                    @Override
                    public Outlet open(OutletContext context) {
                        return (attempt, payload) -> {
                            hang.acquireUninterruptibly();
                            return Outlet.Written.NON_TRANSACTIONAL;
                        };
                    }

                    @Override
                    public Optional<Duration> idleTimeout() {
                        return SHORT;
                    }
                },
                "neither read its payload nor returned");
    }

    @Test
    void anOutletCannotReportSuccessWithoutReadingThePayload() throws Exception {
        assertFailsAlone(
                context -> (attempt, payload) -> {
                    payload.open().skipNBytes(2);
                    return Outlet.Written.NON_TRANSACTIONAL;
                },
                "after reading 2 of 4 bytes");
    }

    @Test
    void anOutletThatCouldNotBeOpenedIsOpenedByItsRetry() throws Exception {
        AtomicBoolean isFixed = new AtomicBoolean();
        UUID id = assertFailsAlone(
                context -> {
                    if (!isFixed.get()) {
                        throw new IOException("no licence");
                    }
                    return healthy;
                },
                "cannot be opened: no licence");
        assertThat(TestEngine.API.monitoring().warnings().all()).anyMatch(warning -> warning.contains(faulty));

        isFixed.set(true);
        TestEngine.NOW.updateAndGet(now -> now.plus(Duration.ofHours(2)));
        TestEngine.TASKS.run("retries");

        assertThat(afterAttempts(2, id).state()).isEqualTo(State.DELIVERED);
        assertThat(received).containsExactly("other", "kept");
        assertThat(TestEngine.API.monitoring().warnings().all()).noneMatch(warning -> warning.contains(faulty));
    }

    @Test
    void aStepThatHangsFailsItsUploadForNow() throws Exception {
        assertUploadFails(
                new StreamStep() {
                    @Override
                    public void apply(StepInput input, StepOutput output) {
                        hang.acquireUninterruptibly();
                    }

                    @Override
                    public Optional<Duration> idleTimeout() {
                        return SHORT;
                    }
                },
                ErrorCode.UNAVAILABLE);
    }

    @Test
    void aStepThatThrowsCommitsNothing() throws Exception {
        assertUploadFails(
                (input, output) -> {
                    output.bytes().write(1);
                    throw new IllegalStateException("secret");
                },
                ErrorCode.INTERNAL_ERROR);
    }

    @Test
    void theMessageOfAStepsIoExceptionIsNotShown() throws Exception {
        assertUploadFails(
                (input, output) -> {
                    throw new IOException("secret");
                },
                ErrorCode.UNAVAILABLE);
    }

    @Test
    void aStepThatForgetsItsResultCommitsNoEmptyMessage() throws Exception {
        TestEngine.route(List.of(inbox("a", new GuardedStep("odd", (input, output) -> {}))), List.of(), Map.of());

        assertThatThrownBy(() -> send("a", "text")).hasMessageContaining("wrote no result");
    }

    @Test
    void aStepThatRejectsItsInputIsNamed() throws Exception {
        assertUploadFails(
                (input, output) -> {
                    throw new StepException("It is wrong");
                },
                ErrorCode.STEP_FAILED);
    }

    private UUID assertFailsAlone(OutletDefinition definition, String description) throws Exception {
        TestEngine.route(
                List.of(inbox("a"), inbox("b")),
                List.of(),
                Map.of(
                        faulty,
                        outlet("a", definition),
                        "beside-" + faulty.substring(7),
                        outlet("b", context -> healthy)));
        UUID failing = send("a", "kept");

        assertThat(afterAttempts(1, send("b", "other")).state()).isEqualTo(State.DELIVERED);
        assertThat(afterAttempts(1, failing).error().description())
                .contains(description)
                .doesNotContain("secret");
        assertThat(TestEngine.message(failing).staged()).isTrue();
        return failing;
    }

    private void assertUploadFails(StreamStep step, ErrorCode code) throws Exception {
        TestEngine.route(List.of(inbox("a", new GuardedStep("odd", step))), List.of(), Map.of());
        Status.Holdings before =
                TestEngine.API.monitoring().status().status().stores().get("db");

        assertThatThrownBy(() -> send("a", "text"))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        problem -> assertThat(problem.is(code)).isTrue())
                .hasMessageContaining("The step odd")
                .hasMessageNotContaining("secret");
        Status.Holdings after =
                TestEngine.API.monitoring().status().status().stores().get("db");
        assertThat(after.drafts()).isZero();
        assertThat(after.payloads()).isLessThanOrEqualTo(before.payloads());
    }
}
