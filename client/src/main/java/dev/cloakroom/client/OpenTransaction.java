package dev.cloakroom.client;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Uploads that become messages together or not at all. Until the commit no outlet or listing sees them.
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
    private final AtomicInteger incomplete = new AtomicInteger();
    private volatile boolean decided;

    OpenTransaction(Transport transport, UUID id) {
        this.transport = transport;
        this.id = id;
    }

    public UUID id() {
        return id;
    }

    /**
     * Streams a payload into an inbox, as {@link Cloakroom#send} does. After a failure, this can no longer commit.
     *
     * @return the id that its message will have
     */
    public UUID send(String inbox, Parcel parcel) throws IOException {
        incomplete.incrementAndGet();
        UUID message = new Uploader(transport, inbox, parcel, id).upload().id();
        incomplete.decrementAndGet();
        return message;
    }

    /** After an {@link IOException} the outcome is not known. Calling it again is safe, and tells. */
    public Transaction commit() throws IOException {
        return decide("commit");
    }

    public Transaction rollback() throws IOException {
        decided = true;
        return new Transactions(transport).take(id, "rollback");
    }

    /** Rolls back, unless that or a commit has been asked for. */
    @Override
    public void close() throws IOException {
        if (!decided) {
            rollback();
        }
    }

    /** It can then only be rolled back. */
    void spoil() {
        incomplete.incrementAndGet();
    }

    Transaction prepare() throws IOException {
        return decide("prepare");
    }

    private Transaction decide(String step) throws IOException {
        if (incomplete.get() > 0) {
            throw new ProblemException(
                    ErrorCode.TRANSACTION_BUSY,
                    "An upload in transaction " + id + " has failed or is not finished. Roll it back.");
        }
        decided = true;
        return new Transactions(transport).take(id, step);
    }
}
