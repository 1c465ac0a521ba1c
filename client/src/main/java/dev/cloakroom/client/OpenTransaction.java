package dev.cloakroom.client;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A transaction that commits several uploads atomically: all of them become messages, or none does. Until the commit,
 * the uploads are not delivered or listed. Get one from {@link Cloakroom#begin()}.
 *
 * <pre>{@code
 * try (OpenTransaction transaction = cloakroom.begin()) {
 *     transaction.send("default", Parcel.of(data));
 *     transaction.send("default", Parcel.of(manifest));
 *     transaction.commit();
 * }
 * }</pre>
 */
public final class OpenTransaction implements AutoCloseable {
    private final Transport transport;
    private final UUID id;
    private final AtomicInteger incompleteUploads = new AtomicInteger();
    private volatile boolean outcomeRequested;

    OpenTransaction(Transport transport, UUID id) {
        this.transport = transport;
        this.id = id;
    }

    /** Returns the id that the node assigned to this transaction. */
    public UUID id() {
        return id;
    }

    /**
     * Uploads a payload to an inbox within this transaction, and resumes like {@link Cloakroom#send}. If the upload
     * fails, the transaction can only be rolled back.
     *
     * @return the id that the message will have after the commit
     */
    public UUID send(String inbox, Parcel parcel) throws IOException {
        incompleteUploads.incrementAndGet();
        UUID message = new Uploader(transport, inbox, parcel, id).upload().id();
        incompleteUploads.decrementAndGet();
        return message;
    }

    /**
     * Commits the transaction. After an {@link IOException} the outcome is unknown. It is safe to call this method
     * again, and that call reports the outcome.
     */
    public Transaction commit() throws IOException {
        return prepareOrCommit("commit");
    }

    /** Rolls back the transaction, and discards its uploads. */
    public Transaction rollback() throws IOException {
        outcomeRequested = true;
        return new TransactionClient(transport).perform(id, "rollback");
    }

    /** Rolls back the transaction, unless a commit or rollback has already been requested. */
    @Override
    public void close() throws IOException {
        if (!outcomeRequested) {
            rollback();
        }
    }

    /** Marks the transaction so that it can only be rolled back. */
    void setRollbackOnly() {
        incompleteUploads.incrementAndGet();
    }

    Transaction prepare() throws IOException {
        return prepareOrCommit("prepare");
    }

    private Transaction prepareOrCommit(String action) throws IOException {
        if (incompleteUploads.get() > 0) {
            throw new ProblemException(
                    ErrorCode.TRANSACTION_BUSY,
                    "An upload in transaction " + id + " has failed or is not finished. Roll it back.");
        }
        outcomeRequested = true;
        return new TransactionClient(transport).perform(id, action);
    }
}
