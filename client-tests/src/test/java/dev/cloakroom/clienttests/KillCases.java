package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.NODE;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.as;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.awaitNothingStaged;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.secret;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.terminateLeftovers;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.State;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Kills a producer or a consumer at each step, and compares its ledger with the broker and the node. */
abstract class KillCases extends JmsCases {
    KillCases(Provider provider) {
        super(provider);
    }

    private static final String XA_STEPS =
            "before prepare, after prepare, prepared, decided, before commit, after commit, done";
    private static final String ONE_PHASE_STEPS = "before prepare, after prepare, before commit, after commit, done";

    static Stream<Arguments> steps() {
        return Stream.of(
                        "producer auto: uploading, before send, after send, done",
                        "producer transacted: uploading, before send, after send, before commit, after commit, done",
                        "producer xa: uploading, before send, after send, " + XA_STEPS,
                        "producer xa-one-phase: " + ONE_PHASE_STEPS,
                        "consumer auto: after receive, reading, before acknowledge, after acknowledge, read",
                        "consumer listener: reading, read, before acknowledge, after acknowledge",
                        "consumer client: after receive, reading, read, before acknowledge, after acknowledge, done",
                        "consumer transacted: after receive, reading, read, before commit, after commit, done",
                        "consumer xa: after receive, reading, read, " + XA_STEPS,
                        "consumer xa-one-phase: " + ONE_PHASE_STEPS,
                        "forwarder auto: before send, after send, before acknowledge, after acknowledge",
                        "forwarder transacted: after send, after commit",
                        "forwarder xa: after send, prepared, before commit")
                .map(line -> line.split("[ ]", 3))
                .flatMap(parts -> Stream.of(parts[2].split(", "))
                        .map(step -> Arguments.of(parts[0], parts[1].replace(":", ""), step)));
    }

    @ParameterizedTest
    @CsvSource({"producer, transacted, after commit", "consumer, xa-one-phase, before commit"})
    void aKillLosesNothingAndHidesNothing(String role, String mode, String step) throws Exception {
        boolean isProducer = role.equals("producer");
        if (!isProducer) {
            send(KilledProgram.body());
        }

        String ledger = run(KilledProgram.class, KilledProgram.STATUS, role, mode, step);

        boolean wasPrepared =
                mode.startsWith("xa") && recover(isProducer ? "producer" : "consumer", ledger.contains("decided"));
        int waiting = drain(
                queueName,
                isProducer
                        ? ledger.contains("decided") || ledger.contains("done")
                        : role.equals("consumer") && !ledger.contains("read"));
        int sentOn = role.equals("forwarder") ? drain(queueName + "2", waiting == 0) : 0;
        if (!mode.equals("auto")) {
            assertThat(waiting + sentOn).as("the copies of the message").isLessThanOrEqualTo(1);
        }
        if (!isProducer && ledger.contains("done") && !role.equals("forwarder")) {
            assertThat(waiting).as("redeliveries of a message that was settled").isZero();
        }
        if (wasPrepared || (mode.startsWith("xa") && step.matches("after commit|done"))) {
            awaitNothingStaged();
            return;
        }
        Cloakroom admin = as("admin");
        assertThat(admin.references().list(false))
                .as("the references that are left")
                .allMatch(reference -> reference.state().isUnfinished());
        assertThat(admin.messages(Query.all().state(State.HELD)).items())
                .extracting(dev.cloakroom.protocol.Message::id)
                .hasSameElementsAs(admin.references().list(true).stream()
                        .map(Reference::messageId)
                        .toList());
        // The check after each case then proves that nothing was left besides what was listed.
        terminateLeftovers();
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("steps")
    void thatHoldsAtEveryStep(String role, String mode, String step) throws Exception {
        aKillLosesNothingAndHidesNothing(role, mode, step);
    }

    @Test
    @Tag("long")
    void fiveGibibytesPassBetweenTwoSmallHeaps() throws Exception {
        String sent = run(HugeMessageProgram.class, 0, "attach");

        assertThat(sent)
                .contains(Long.toString(HugeMessageProgram.SIZE))
                .isEqualTo(run(HugeMessageProgram.class, 0, "open"))
                .isEqualTo(run(HugeMessageProgram.class, 0, "readBytes"));
    }

    /** Does what a transaction manager's recovery does. Returns whether the branch was prepared. */
    private boolean recover(String token, boolean wasDecided) throws Exception {
        try (XAConnection connection = configure(
                        ClaimCheckConnectionFactory.builder(provider.xaFactory(provider.port()), as(token)))
                .build()
                .createXAConnection()) {
            XAResource resource = connection.createXASession().getXAResource();
            TestXid xid = new TestXid(queueName);
            if (!xid.isPreparedIn(resource)) {
                return false;
            }
            try {
                if (wasDecided) {
                    resource.commit(xid, false);
                } else {
                    resource.rollback(xid);
                }
            } catch (XAException e) {
                assertThat(e.errorCode).isEqualTo(XAException.XA_HEURCOM);
                resource.forget(xid);
            }
            return true;
        }
    }

    /** Consumes a queue, checks each body, and returns the number of messages. */
    private int drain(String queue, boolean mustHaveOne) throws Exception {
        try (Session session = session("consumer", AUTO_ACKNOWLEDGE)) {
            MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
            int count = 0;
            for (Message message;
                    (message = consumer.receive(mustHaveOne && count == 0 ? WAIT : 400)) != null;
                    count++) {
                assertThat(read(message)).isEqualTo(KilledProgram.body());
            }
            assertThat(count > 0 || !mustHaveOne)
                    .as("a message that must be on %s is there", queue)
                    .isTrue();
            return count;
        }
    }

    /** Runs a program with a heap of 64 MiB, and returns its ledger. */
    private String run(Class<?> program, int expectedStatus, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-Xmx64m",
                "-XX:+UseSerialGC",
                program == KilledProgram.class ? "-XX:TieredStopAtLevel=1" : "-XX:TieredStopAtLevel=4",
                "-cp",
                System.getProperty("java.class.path"),
                program.getName(),
                provider.name(),
                Integer.toString(provider.port()),
                NODE.url().toString(),
                secret(arguments[0].matches("producer|attach") ? "producer" : "consumer"),
                queueName));
        command.addAll(List.of(arguments));
        Path output = NODE.folder("programs").resolve(queueName);
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(10, TimeUnit.MINUTES)).isTrue();
        } finally {
            process.destroyForcibly();
        }
        assertThat(process.exitValue()).as(Files.readString(output)).isEqualTo(expectedStatus);
        return Files.readAllLines(output).stream()
                .filter(line -> line.startsWith("ledger: "))
                .collect(joining("\n"));
    }
}
