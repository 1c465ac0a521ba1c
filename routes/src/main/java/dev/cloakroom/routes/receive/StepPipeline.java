package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.routes.step.ConfiguredStep;
import dev.cloakroom.routes.step.PayloadAttributes;
import dev.cloakroom.routes.step.StepRun;
import dev.cloakroom.spi.io.TransferBuffer;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.DraftOutput;
import dev.cloakroom.staging.Staging;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs an inbox's steps on one upload. Each result is a draft, so a step can read its input in any order, and a crash leaves
 * nothing that the catalog does not know. The first message must have the upload's id, so its bytes end in the upload's own draft.
 */
final class StepPipeline implements AutoCloseable {
    private final Staging staging;
    private final Inbox inbox;
    private final boolean needsDurableResults;
    private final Staging.Lease ownDraft;
    private final TemporaryDrafts temporary;
    private final UnaryOperator<InputStream> keepAlive;
    private final StepJournal journal;

    StepPipeline(
            Staging staging,
            Inbox inbox,
            UploadOptions options,
            Staging.Lease ownDraft,
            UnaryOperator<InputStream> keepAlive,
            StepJournal journal) {
        this.staging = staging;
        this.inbox = inbox;
        this.needsDurableResults = options.transaction() != null;
        this.ownDraft = ownDraft;
        this.temporary = new TemporaryDrafts(staging, ownDraft.draft().store(), options.token());
        this.keepAlive = keepAlive;
        this.journal = journal;
    }

    FinishedUpload run(CompletedDraft source) throws IOException {
        List<CompletedDraft> current = List.of(source);
        List<JournalEntry> events = new ArrayList<>();
        UUID id = ownDraft.draft().id();
        for (int index = 0; index < inbox.steps().size(); index++) {
            ConfiguredStep step = inbox.steps().get(index);
            Instant start = journal.now();
            try (StepResults results = new StepResults(index, source.metadata())) {
                current = results.applyToAll(current);
                if (results.inputs > 0) {
                    events.add(journal.stepRan(
                            id, source.metadata(), step.type(), start, results.inputs, results.written, results.bytes));
                }
            } catch (ProblemException e) {
                journal.refuse(id, source.metadata(), step.type(), start, e);
                throw e;
            }
        }
        List<CompletedDraft> finished = new ArrayList<>();
        for (CompletedDraft draft : current) {
            finished.add(withSha256(finished.isEmpty() ? inOwnDraft(draft) : draft));
        }
        temporary.trim();
        return new FinishedUpload(finished, source.digest(), events);
    }

    @Override
    public void close() {
        temporary.close();
    }

    private CompletedDraft inOwnDraft(CompletedDraft first) throws IOException {
        if (first.draft().equals(ownDraft.draft())) {
            return first;
        }
        try (InputStream bytes = keepAlive.apply(staging.reader().openDraft(first.draft(), first.digest()));
                DraftOutput copy = ownDraft.open(new DigestCalculator(false));
                TransferBuffer buffer = new TransferBuffer(first.digest().size())) {
            IOUtils.copyLarge(bytes, copy, buffer.bytes());
            copy.finish(needsDurableResults);
        }
        temporary.discard(first);
        return new CompletedDraft(ownDraft.draft(), first.metadata(), first.digest());
    }

    private CompletedDraft withSha256(CompletedDraft draft) throws IOException {
        if (!inbox.sha256() || draft.digest().sha256() != null) {
            return draft;
        }
        try (InputStream bytes = keepAlive.apply(staging.reader().openDraft(draft.draft(), draft.digest()))) {
            return new CompletedDraft(draft.draft(), draft.metadata(), new DigestCalculator(true).digestOf(bytes));
        }
    }

    private boolean applies(ConfiguredStep step, UploadMetadata metadata, long size) {
        Map<String, Object> values = SelectorFields.of(metadata, size);
        values.putIfAbsent("name", ownDraft.draft().id().toString());
        return step.when().matches(values);
    }

    private static ProblemException withFileName(ProblemException failure, String name) {
        return Stream.of(ErrorCode.values())
                .filter(failure::is)
                .findFirst()
                .map(code -> new ProblemException(
                        code, failure.getMessage() + " The file is " + Json.write(name) + ".", failure))
                .orElse(failure);
    }

    private static UploadMetadata with(UploadMetadata metadata, PayloadAttributes attributes) {
        return metadata.withAttributes(attributes.name(), attributes.contentType(), attributes.properties());
    }

    /** Applies one step to all of an upload's payloads, and collects what they become. */
    private final class StepResults implements StepRun.Results, Closeable {
        private final int index;
        private final ConfiguredStep step;
        private final UploadMetadata sent;
        private final List<CompletedDraft> all = new ArrayList<>();
        private @Nullable CompletedDraft input;
        private Staging.@Nullable Lease target;
        private @Nullable DraftOutput output;
        private long metadataBytes;
        private int inputs;
        private int written;
        private long bytes;

        StepResults(int index, UploadMetadata sent) {
            this.index = index;
            this.step = inbox.steps().get(index);
            this.sent = sent;
        }

        List<CompletedDraft> applyToAll(List<CompletedDraft> payloads) throws IOException {
            for (CompletedDraft payload : payloads) {
                if (applies(step, payload.metadata(), payload.digest().size())) {
                    apply(payload);
                } else {
                    add(payload);
                }
            }
            return all;
        }

        private void apply(CompletedDraft payload) throws IOException {
            input = payload;
            inputs++;
            UploadMetadata metadata = payload.metadata();
            PayloadAttributes left;
            try {
                left = new StepRun(
                                new PayloadAttributes(metadata.name(), metadata.contentType(), metadata.properties()),
                                new DraftSource(payload),
                                this)
                        .apply(step.step());
            } catch (ProblemException e) {
                throw Objects.equals(metadata.name(), sent.name())
                        ? e
                        : withFileName(e, String.valueOf(metadata.name()));
            }
            if (step.writes()) {
                temporary.discard(payload);
            } else {
                add(new CompletedDraft(payload.draft(), with(metadata, left), payload.digest()));
            }
        }

        @Override
        public OutputStream begin(PayloadAttributes attributes) throws IOException {
            CompletedDraft from = requireNonNull(input);
            UploadMetadata metadata = with(from.metadata(), attributes);
            // A wrong guess costs a copy or a second read, and nothing else.
            boolean looksFinal = inbox.steps().stream()
                    .skip(index + 1L)
                    .noneMatch(later -> later.writes()
                            && applies(later, metadata, from.digest().size()));
            target =
                    looksFinal && all.isEmpty() && !from.draft().equals(ownDraft.draft()) ? ownDraft : temporary.next();
            output = target.open(new DigestCalculator(looksFinal && inbox.sha256()));
            return new ProxyOutputStream(output) {
                @Override
                protected void beforeWrite(int count) {
                    requireRoomFor(count);
                    bytes += count;
                }
            };
        }

        @Override
        public void end(PayloadAttributes attributes) throws IOException {
            try (DraftOutput ending = requireNonNull(output)) {
                output = null;
                add(new CompletedDraft(
                        requireNonNull(target).draft(),
                        with(requireNonNull(input).metadata(), attributes),
                        ending.finish(needsDurableResults)));
                written++;
            }
        }

        @Override
        public void requireRoomFor(long more) {
            if (more > inbox.maxSize() - bytes) {
                throw new ProblemException(
                        ErrorCode.TOO_LARGE,
                        "The step " + step.type() + " makes more than the " + inbox.maxSize() + " bytes that inbox "
                                + inbox.name() + " takes. Send less, or raise its maxSize.");
            }
        }

        @Override
        public void close() throws IOException {
            IOUtils.close(output);
        }

        private void add(CompletedDraft result) {
            all.add(result);
            metadataBytes += CommitSize.bytesOf(result.metadata());
            CommitSize.require("The step " + step.type(), all.size(), metadataBytes);
        }
    }

    private final class DraftSource implements StepRun.Source {
        private final CompletedDraft draft;

        DraftSource(CompletedDraft draft) {
            this.draft = draft;
        }

        @Override
        public InputStream openVerified() throws IOException {
            return keepAlive.apply(staging.reader().openDraft(draft.draft(), draft.digest()));
        }

        @Override
        public InputStream openAt(long offset) throws IOException {
            return keepAlive.apply(staging.reader().openDraftFrom(draft.draft(), offset));
        }

        @Override
        public long size() {
            return draft.digest().size();
        }
    }
}
