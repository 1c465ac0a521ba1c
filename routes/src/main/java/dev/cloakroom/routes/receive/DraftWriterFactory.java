package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.journal.Spans;
import dev.cloakroom.journal.Tracer;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.upload.ClientTransactionDao;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.staging.Staging;
import java.io.InputStream;
import java.time.Clock;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Leases the drafts of an upload, and returns their writer. */
public final class DraftWriterFactory {
    private final Staging staging;
    private final ClientTransactionDao transactions;
    private final Tracer tracer;
    private final Spans spans;
    private final StepJournal journal;
    private final Clock clock;
    private final LongSupplier ticker;

    /** {@code events} must write outside any transaction. */
    public DraftWriterFactory(
            Staging staging,
            ClientTransactionDao transactions,
            EventDao events,
            Tracer tracer,
            Spans spans,
            Clock clock,
            LongSupplier ticker) {
        this.staging = staging;
        this.transactions = transactions;
        this.journal = new StepJournal(events, spans, clock);
        this.spans = spans;
        this.tracer = tracer;
        this.clock = clock;
        this.ticker = ticker;
    }

    DraftWriter begin(Inbox inbox, UploadOptions options) {
        Supplier<Staging.Lease> newDraft = () -> staging.begin(inbox.store(), options.token());
        return create(inbox, options, newDraft.get(), newDraft);
    }

    /** Like {@link #begin}, for an upload whose request also commits it. A small one then needs no draft in its store. */
    DraftWriter beginSingleRequest(Inbox inbox, UploadOptions options) {
        Long length = options.length();
        if (length == null || options.transaction() != null || !inbox.steps().isEmpty()) {
            return begin(inbox, options);
        }
        Staging.Lease draft =
                staging.beginWithSize(inbox.store(), options.token(), length, !UploadRegistry.isPlain(options));
        return create(inbox, options, draft, () -> draft);
    }

    /** Throws {@link ProblemException} while another node holds the drafts, or their commit is being completed. */
    DraftWriter resume(Inbox inbox, UploadState upload) {
        return create(inbox, upload.options(), lease(upload, upload.draft()), () -> lease(upload, upload.source()));
    }

    private Staging.Lease lease(UploadState upload, PayloadDao.Location draft) {
        UploadOptions options = upload.options();
        long reserved = draft.equals(upload.source())
                ? requireNonNullElse(options.length(), upload.received().size())
                : 0;
        return staging.resume(draft, options.token(), reserved).orElseThrow(() -> UploadLocks.busy(upload.id()));
    }

    private DraftWriter create(
            Inbox inbox, UploadOptions options, Staging.Lease result, Supplier<Staging.Lease> source) {
        UUID transaction = options.transaction();
        UnaryOperator<InputStream> keepAlive = bytes ->
                transaction == null ? bytes : new KeepAliveStream(bytes, transaction, transactions, clock, ticker);
        try {
            return new DraftWriter(
                    staging,
                    tracer,
                    spans,
                    journal,
                    keepAlive,
                    inbox,
                    options,
                    result,
                    inbox.appliesSteps(options) ? source.get() : result);
        } catch (RuntimeException e) {
            result.close();
            throw e;
        }
    }
}
