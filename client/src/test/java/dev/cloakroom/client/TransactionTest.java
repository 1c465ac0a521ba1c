package dev.cloakroom.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.TransactionPage;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests {@link OpenTransaction}, and the error codes of {@link XaSession}. */
class TransactionTest {
    private static final Xid XID = new BranchId(7, "01", "02");
    private static final String PATH = "POST /v1/transactions/" + StubNode.ID;

    @RegisterExtension
    final StubNode node = new StubNode();

    private final XaSession session =
            node.client().withPatience(Duration.ofSeconds(1)).xaSession();

    @BeforeEach
    void reportAnOpenTransaction() {
        report(Transaction.Phase.OPEN);
    }

    @Test
    void afterAFailedUploadATransactionCanOnlyRollBack() throws IOException {
        try (OpenTransaction transaction = node.client().begin()) {
            node.next(StubNode.json(202, Map.of("id", StubNode.ID)), StubNode.problem(ErrorCode.NOT_FOUND));
            assertThat(transaction.send("in", parcel())).isEqualTo(StubNode.ID);
            assertThat(node.last().header(Headers.TRANSACTION)).isEqualTo(StubNode.ID.toString());
            assertThatThrownBy(() -> transaction.send("nowhere", parcel())).isInstanceOf(ProblemException.class);

            assertThatThrownBy(transaction::commit).hasMessageContaining("has failed");
        }
        assertThat(node.lines()).endsWith(PATH + "/rollback").doesNotContain(PATH + "/commit");
    }

    @Test
    void aCommitWithAnUnknownOutcomeIsRepeatedAndNeverRolledBack() throws IOException {
        try (OpenTransaction transaction = node.client().begin()) {
            node.otherwise(StubNode.DISCONNECT);

            assertThatThrownBy(transaction::commit).isInstanceOf(IOException.class);
        }
        assertThat(node.lines()).endsWith(PATH + "/commit", PATH + "/commit").doesNotContain(PATH + "/rollback");
    }

    @Test
    void aBranchIsOpenedUnderItsXidThenPreparedAndCommitted() throws XAException {
        session.setTransactionTimeout(30);
        session.start(XID, XAResource.TMNOFLAGS);
        session.end(XID, XAResource.TMSUCCESS);
        assertThat(session.prepare(XID)).isEqualTo(XAResource.XA_OK);
        report(Transaction.Phase.PREPARED);
        session.commit(XID, false);

        assertThat(node.requests.get(0).text())
                .contains("\"xid\":\"xa:00000007:01:02\"", "\"idleTimeout\":\"30000ms\"");
        assertThat(node.lines()).containsSubsequence(PATH + "/prepare", PATH + "/commit");
        assertThatThrownBy(() -> session.send("in", parcel())).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aBranchWhoseUploadHasFailedVotesNoAndRollsBack() throws XAException {
        session.start(XID, XAResource.TMNOFLAGS);
        node.next(StubNode.problem(ErrorCode.NOT_FOUND));
        assertThatThrownBy(() -> session.send("nowhere", parcel())).isInstanceOf(ProblemException.class);
        session.end(XID, XAResource.TMSUCCESS);

        assertFails(XAException.XA_RBROLLBACK, () -> session.commit(XID, true));
        assertThat(node.lines()).endsWith(PATH + "/rollback").doesNotContain(PATH + "/commit");
    }

    @Test
    void aBranchThatHasEndedInFailureVotesNoAndRollsBack() throws XAException {
        session.start(XID, XAResource.TMNOFLAGS);
        session.end(XID, XAResource.TMFAIL);

        assertFails(XAException.XA_RBROLLBACK, () -> session.prepare(XID));
        assertThat(node.lines()).endsWith(PATH + "/rollback").doesNotContain(PATH + "/prepare");
    }

    @Test
    void aBranchThatIsNotPreparedCannotCommitButCanRollBack() throws XAException {
        session.start(XID, XAResource.TMNOFLAGS);

        assertFails(XAException.XAER_PROTO, () -> session.commit(XID, false));
        session.rollback(XID);
        assertThat(node.lines()).endsWith(PATH + "/rollback").doesNotContain(PATH + "/commit");
    }

    @Test
    void aSessionServesOneBranchAtATime() throws XAException {
        session.start(XID, XAResource.TMNOFLAGS);

        assertFails(XAException.XAER_PROTO, () -> session.start(new BranchId(7, "03", "04"), XAResource.TMNOFLAGS));
    }

    @Test
    void anUnknownBranchIsReportedAsUnknown() {
        node.otherwise(StubNode.json(200, new TransactionPage(List.of(), null)));

        assertFails(XAException.XAER_NOTA, () -> session.start(XID, XAResource.TMJOIN));
        assertFails(XAException.XAER_NOTA, () -> session.prepare(XID));
        assertFails(XAException.XAER_NOTA, () -> session.commit(XID, false));
        assertFails(XAException.XAER_NOTA, () -> session.rollback(XID));
    }

    @Test
    void theOppositeOutcomeIsReportedAsHeuristic() {
        node.next(page(Transaction.Phase.ROLLED_BACK), StubNode.problem(ErrorCode.WRONG_STATE));
        assertFails(XAException.XA_HEURRB, () -> session.commit(XID, false));

        node.next(page(Transaction.Phase.COMMITTED), StubNode.problem(ErrorCode.WRONG_STATE));
        assertFails(XAException.XA_HEURCOM, () -> session.rollback(XID));
    }

    @Test
    void anOutageLeavesTheOutcomeToRecovery() throws XAException {
        session.start(XID, XAResource.TMNOFLAGS);
        session.end(XID, XAResource.TMSUCCESS);
        node.otherwise(StubNode.DISCONNECT);

        assertFails(XAException.XAER_RMFAIL, () -> session.prepare(XID));
        assertFails(XAException.XAER_RMFAIL, () -> session.recover(XAResource.TMSTARTRSCAN));
        node.next(page(Transaction.Phase.PREPARED));
        node.otherwise(StubNode.problem(ErrorCode.UNAVAILABLE));
        assertFails(XAException.XAER_RMFAIL, () -> session.commit(XID, false));
        assertThat(node.lines()).doesNotContain(PATH + "/rollback");
    }

    @Test
    void recoveryListsTheXaBranchesOfEveryPage() throws XAException {
        node.next(
                StubNode.json(
                        200, new TransactionPage(List.of(transaction(Transaction.Phase.PREPARED, "nightly")), "p2")),
                page(Transaction.Phase.PREPARED));

        assertThat(session.recover(XAResource.TMSTARTRSCAN)).containsExactly(XID);
        assertThat(session.recover(XAResource.TMENDRSCAN)).isEmpty();
        assertThat(node.lines())
                .containsExactly("GET /v1/transactions?state=prepared", "GET /v1/transactions?after=p2&state=prepared");
    }

    private void report(Transaction.Phase phase) {
        node.otherwise((request, exchange) -> (request.method().equals("GET")
                        ? page(phase)
                        : StubNode.json(200, transaction(phase, XID.toString())))
                .respond(request, exchange));
    }

    private static StubNode.Responder page(Transaction.Phase phase) {
        return StubNode.json(200, new TransactionPage(List.of(transaction(phase, XID.toString())), null));
    }

    private static Transaction transaction(Transaction.Phase phase, String xid) {
        return new Transaction(StubNode.ID, phase, xid, null, Instant.EPOCH, List.of());
    }

    private static Parcel parcel() {
        return Parcel.of(InputStream.nullInputStream());
    }

    private static void assertFails(int errorCode, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        XAException.class, error -> assertThat(error.errorCode).isEqualTo(errorCode));
    }
}
