package dev.cloakroom.notifier.reference;

import dev.cloakroom.notifier.release.PayloadReleaser;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.NewReference;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.spi.Warnings;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.reference.ReferenceDao;
import dev.cloakroom.sql.reference.ReferenceStateMachine;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds, changes and ends {@linkplain Reference references}, and releases a payload when its last reference ends. Every
 * operation is safe to repeat. A client transaction is always locked before a message.
 */
public final class ReferenceService {
    private static final int PAGE_SIZE = 100;
    private static final String WARNING = "unfinished references";

    private final XaCoordinator coordinator;
    private final Catalog catalog;
    private final ReferenceDao references;
    private final ReferenceStateMachine states;
    private final PayloadReleaser releaser;
    private final MessageEventRecorder steps;
    private final Clock clock;

    public ReferenceService(
            XaCoordinator coordinator,
            Catalog catalog,
            PayloadReleaser releaser,
            MessageEventRecorder steps,
            Clock clock) {
        this.coordinator = coordinator;
        this.catalog = catalog;
        this.references = catalog.references();
        this.states = catalog.referenceStates();
        this.releaser = releaser;
        this.steps = steps;
        this.clock = clock;
    }

    public Reference find(UUID id) {
        return references.find(id).orElseThrow(() -> unknown(id));
    }

    public static ProblemException unknown(UUID id) {
        return new ProblemException(ErrorCode.NOT_FOUND, "There is no reference " + id + ".");
    }

    /** Adds the first reference to a payload. It must be called in the transaction that commits the upload. */
    public void addFirst(UUID id, List<CompletedDraft> uploads, @Nullable String token, NewReference details) {
        if (uploads.size() != 1) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE,
                    "A reference needs a transaction with one upload, and this one has " + uploads.size() + ".");
        }
        CompletedDraft upload = uploads.get(0);
        if (upload.metadata().publish()) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE,
                    "Inbox " + upload.metadata().inbox()
                            + " delivers its messages to outlets, so it cannot keep payloads for references. Set its publish to false.");
        }
        requireOpen(details.transaction());
        if (!add(id, upload.id(), token, details)) {
            throw new ProblemException(ErrorCode.KEY_REUSED, "Reference " + id + " belongs to another payload.");
        }
    }

    /** Adds a reference to the payload of another one, for a message that is sent on. */
    public void addCopy(UUID id, Reference original, @Nullable String token, NewReference details) {
        change(original, details.transaction(), current -> {
            if (!current.staged()) {
                throw new ProblemException(
                        ErrorCode.PAYLOAD_GONE, "The payload of reference " + original.id() + " has been deleted.");
            }
            add(id, current.messageId(), token, details);
            states.updateMessages(List.of(current.messageId()), clock.instant());
        });
    }

    public Reference confirm(Reference reference) {
        return change(reference, null, current -> states.confirm(current.id(), clock.instant()));
    }

    public Reference cancel(Reference reference) {
        return change(reference, null, current -> afterEnding(states.cancel(current.id(), clock.instant()), null));
    }

    /** Records a receipt. The result shows whether the payload is still staged. */
    public Reference receive(Reference reference, UUID receipt) {
        return change(reference, null, current -> {
            if (current.staged()) {
                states.receive(current.id(), receipt, clock.instant());
                states.updateMessages(List.of(current.messageId()), clock.instant());
            }
        });
    }

    public Reference giveBack(Reference reference, UUID receipt) {
        return change(reference, null, current -> states.giveBack(current.id(), receipt, clock.instant()));
    }

    public Reference release(Reference reference, UUID receipt, Duration delay, @Nullable UUID transaction) {
        return change(reference, transaction, current -> {
            states.release(current.id(), receipt, delay, transaction, clock.instant());
            afterEnding(states.endDue(List.of(current.messageId()), clock.instant()), null);
        });
    }

    /** Records an operator's finding that the broker has the message of an unfinished reference. */
    public Reference keep(Reference reference, String actor, @Nullable String confirmation) {
        return change(reference, null, current -> {
            requireOperatorMayChange(current, confirmation);
            if (current.state().isUnfinished()) {
                states.keep(current.id(), clock.instant());
                record(
                        current.messageId(),
                        "kept",
                        "Reference " + current.id() + " is kept for its consumer by " + actor + ".",
                        actor);
            }
        });
    }

    public Reference terminate(Reference reference, String actor, @Nullable String confirmation) {
        return change(reference, null, current -> {
            requireOperatorMayChange(current, confirmation);
            afterEnding(states.terminate(current.id(), clock.instant()), actor);
        });
    }

    /** Applies the outcome of a client transaction to its references. It must be called in the transaction that settles it. */
    public void settle(UUID transaction, Transaction.Phase outcome) {
        List<UUID> messages = references.messagesIn(transaction);
        if (messages.isEmpty()) {
            return;
        }
        catalog.claims().lock(messages);
        if (outcome == Transaction.Phase.COMMITTED) {
            states.commit(transaction, clock.instant());
        } else {
            afterEnding(states.rollback(transaction, clock.instant()), null);
        }
    }

    /** Ends the references whose delay or lifetime has passed. */
    public void endDue() {
        for (int count = PAGE_SIZE; count == PAGE_SIZE; ) {
            Instant now = clock.instant();
            List<UUID> messages = references.messagesDue(now, PAGE_SIZE);
            count = messages.size();
            if (count > 0) {
                coordinator.run(() -> {
                    catalog.claims().lock(messages);
                    afterEnding(states.endDue(messages, now), null);
                });
            }
        }
    }

    /** Raises a warning while references have been unfinished for more than an hour. */
    public void warnOfUnfinished(Warnings warnings) {
        long count = references.countUnfinishedSince(clock.instant().minus(Duration.ofHours(1)));
        if (count == 0) {
            warnings.clear(WARNING);
        } else {
            warnings.raise(
                    WARNING,
                    "JMS references that have been unfinished for more than an hour: " + count
                            + ". Their payloads are kept. List them with cloakroom references.");
        }
    }

    private Reference change(Reference reference, @Nullable UUID transaction, Consumer<Reference> change) {
        return coordinator.call(() -> {
            requireOpen(transaction);
            catalog.claims().lock(List.of(reference.messageId()));
            change.accept(references.findInTransaction(reference.id()).orElseThrow(() -> unknown(reference.id())));
            return references.findInTransaction(reference.id()).orElseThrow();
        });
    }

    private void requireOpen(@Nullable UUID transaction) {
        if (transaction != null) {
            Transaction.Phase state = catalog.clientTransactions()
                    .lock(transaction)
                    .orElseThrow(() -> ClientTransactions.unknown(transaction))
                    .state();
            if (state != Transaction.Phase.OPEN) {
                throw new ProblemException(
                        ErrorCode.WRONG_STATE,
                        "Transaction " + transaction + " is " + state + ", so no reference can join it.");
            }
        }
    }

    private static void requireOperatorMayChange(Reference current, @Nullable String confirmation) {
        if (confirmation != null && !confirmation.equals(current.confirmation())) {
            throw new ProblemException(
                    ErrorCode.STALE_CONFIRMATION,
                    "Nothing was done, because reference " + current.id()
                            + " has changed since it was confirmed. It is " + current.state() + ".");
        }
        if (current.transaction() != null) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE,
                    "Reference " + current.id() + " is part of transaction " + current.transaction()
                            + ". Settle that instead.");
        }
        if (!current.state().isOpen()) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE, "Reference " + current.id() + " is already " + current.state() + ".");
        }
    }

    private boolean add(UUID id, UUID message, @Nullable String token, NewReference details) {
        boolean isNew = states.add(id, message, token, details, clock.instant());
        if (isNew) {
            record(
                    message,
                    "added",
                    "Reference " + id + " is being sent to " + Json.write(details.destination()) + ".",
                    token);
        }
        return isNew;
    }

    private void afterEnding(List<ReferenceStateMachine.Ended> ended, @Nullable String actor) {
        for (ReferenceStateMachine.Ended one : ended) {
            record(
                    one.message(),
                    one.state().toString(),
                    "Reference " + one.id() + " on " + Json.write(one.destination()) + " is " + one.state()
                            + (actor == null ? "." : " by " + actor + "."),
                    actor);
        }
        List<UUID> messages =
                ended.stream().map(ReferenceStateMachine.Ended::message).toList();
        if (!messages.isEmpty()) {
            states.updateMessages(messages, clock.instant());
            releaser.releaseIfUnclaimed(messages);
        }
    }

    private void record(UUID message, String step, String text, @Nullable String actor) {
        steps.addToJournal(new JournalEntry(JournalTopics.MESSAGE, "info", text)
                .time(clock.instant())
                .message(message)
                .step("reference-" + step)
                .actor(actor));
    }
}
