package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.as;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.awaitNothingStaged;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.bytes;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.terminateLeftovers;
import static dev.cloakroom.protocol.Reference.Phase.RECEIVED;
import static dev.cloakroom.protocol.Reference.Phase.SENDING;
import static dev.cloakroom.protocol.Reference.Phase.SENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Selection;
import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.testkit.FaultyProxy;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Under XA, a message and its payload commit together. */
abstract class XaCases extends JmsCases {
    XaCases(Provider provider) {
        super(provider);
    }

    private final TestXid xid = new TestXid(queueName);

    @Test
    void narayanaCommitsAndRollsBackBothSides() throws Exception {
        jakarta.transaction.TransactionManager manager = Narayana.manager();
        XASession in = xaSession(as("consumer"));
        XASession out = xaSession(as("producer"));
        MessageConsumer consumer = consumer(in.getSession());
        send(LARGE);
        for (boolean commits : List.of(false, true)) {
            manager.begin();
            manager.getTransaction().enlistResource(in.getXAResource());
            manager.getTransaction().enlistResource(out.getXAResource());
            assertThat(read(consumer.receive(WAIT))).isEqualTo(LARGE);
            out.createProducer(out.createQueue(queueName + "2")).send(message(out, bytes(5_000)));
            if (commits) {
                manager.commit();
            } else {
                manager.rollback();
            }
            await().untilAsserted(() -> assertThat(as("admin").references().list(false))
                    .singleElement()
                    .matches(reference ->
                            reference.state() == SENT && reference.size() == (commits ? 5_000 : LARGE.length)));
        }

        assertThat(take(queueName + "2")).isEqualTo(bytes(5_000));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aContextSendsAMessageOnWithoutReadingIt(boolean onePhase) throws Exception {
        send(LARGE);
        XAJMSContext context = closedLater(xaFactory(as("consumer")).createXAContext());
        XAResource resource = context.getXAResource();
        resource.start(xid, XAResource.TMNOFLAGS);
        context.createProducer()
                .send(
                        context.createQueue(queueName + "2"),
                        context.createConsumer(context.createQueue(queueName)).receive(WAIT));
        resource.end(xid, XAResource.TMSUCCESS);
        if (!onePhase) {
            resource.prepare(xid);
        }
        resource.commit(xid, onePhase);

        await().untilAsserted(() -> assertThat(states()).containsExactly(SENT));
        assertThat(take(queueName + "2")).isEqualTo(LARGE);
    }

    @ParameterizedTest
    @ValueSource(ints = {SESSION_TRANSACTED, AUTO_ACKNOWLEDGE})
    void aFactoryThatEnlistsItsOwnSessionsIsRefused(int mode) throws Exception {
        ConnectionFactory outside = ClaimCheckConnectionFactory.builder(
                        Narayana.opaquePool(provider.xaFactory(provider.port())), as("producer"))
                .build();
        Narayana.manager().begin();
        try {
            assertThatThrownBy(() ->
                            closedLater(outside.createConnection()).createSession(mode == SESSION_TRANSACTED, mode))
                    .hasMessageContaining("manages transactions itself");
        } finally {
            Narayana.manager().rollback();
        }
    }

    @Test
    void aMessageThatIsReceivedOutsideATransactionStaysListed() throws Exception {
        assumeTrue(provider == Provider.ARTEMIS, "ActiveMQ Classic refuses such a receive");
        send(LARGE);

        assertThat(read(consumer(xaSession(as("consumer"))).receive(WAIT))).isEqualTo(LARGE);

        assertThat(states()).containsExactly(RECEIVED);
        terminateLeftovers();
    }

    @Test
    void aCommittedMessageThatTheBrokerMayDropStaysListed() throws Exception {
        XASession session = xaSession(as("producer"));
        session.getXAResource().start(xid, XAResource.TMNOFLAGS);
        producer(session).send(message(session, LARGE), DeliveryMode.NON_PERSISTENT, 4, 0);
        session.getXAResource().end(xid, XAResource.TMSUCCESS);
        UUID id = as("admin").references().list(true).get(0).messageId();
        assertThatThrownBy(() -> as("admin").terminate(id, Selection.all())).hasMessageContaining("Settle that first");

        session.getXAResource().commit(xid, true);

        assertThat(states()).containsExactly(SENDING);
        assertThat(take(queueName)).isEqualTo(LARGE);
    }

    @Test
    void smallMessagesNeedNoNode() throws Exception {
        FaultyProxy node = nodeProxy();
        XAResource resource = sendInBranch(through(node, "producer"), bytes(1), 0);
        resource.prepare(xid);
        resource.commit(xid, false);

        assertThat(take(queueName)).hasSize(1);
        assertThat(node.bytesSent).hasValue(0);
    }

    @Test
    void aCommitDuringAnOutageIsLeftToRecovery() throws Exception {
        FaultyProxy node = nodeProxy();
        XAResource resource = sendInBranch(through(node, "producer"), LARGE, 0);
        resource.prepare(xid);
        cut(node);

        assertThatThrownBy(() -> resource.commit(xid, false))
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_RMFAIL));

        XAResource recovery = xaSession(as("producer")).getXAResource();
        assertThat(xid.isPreparedIn(recovery)).isTrue();
        assertThat(as("producer").xaSession().recover(XAResource.TMSTARTRSCAN))
                .as("the branches of an XaSession")
                .isEmpty();
        assertThat(as("admin").unsettledTransactions())
                .extracting(Transaction::xid)
                .as("the stored name")
                .containsExactly("jms:00000007:" + HexFormat.of().formatHex(xid.getGlobalTransactionId()) + ":01");
        recovery.commit(xid, false);
        assertThat(states()).containsExactly(SENT);
        assertThat(take(queueName)).isEqualTo(LARGE);
    }

    @Test
    void aBranchThatTheNodeHasRolledBackCannotBePrepared() throws Exception {
        XAResource resource = sendInBranch(as("producer"), LARGE, 0);
        terminateLeftovers();

        assertThatThrownBy(() -> resource.prepare(xid))
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XA_RBROLLBACK));

        assertThat(xid.isPreparedIn(resource)).isFalse();
        assertThat(consumer(session("consumer", AUTO_ACKNOWLEDGE)).receive(200)).isNull();
    }

    @Test
    void aBranchThatIsNeverPreparedTimesOut() throws Exception {
        sendInBranch(as("producer"), LARGE, 4);
        assertThat(states()).containsExactly(SENDING);

        awaitNothingStaged();
    }

    private XAResource sendInBranch(Cloakroom client, byte[] body, int timeoutSeconds) throws Exception {
        XASession session = xaSession(client);
        XAResource resource = session.getXAResource();
        if (timeoutSeconds > 0) {
            resource.setTransactionTimeout(timeoutSeconds);
        }
        resource.start(xid, XAResource.TMNOFLAGS);
        producer(session).send(message(session, body));
        resource.end(xid, XAResource.TMSUCCESS);
        return resource;
    }

    private XAConnectionFactory xaFactory(Cloakroom client) {
        return configure(ClaimCheckConnectionFactory.builder(provider.xaFactory(provider.port()), client))
                .build();
    }

    private XASession xaSession(Cloakroom client) throws JMSException {
        XAConnection connection = closedLater(xaFactory(client).createXAConnection());
        connection.start();
        return connection.createXASession();
    }
}
