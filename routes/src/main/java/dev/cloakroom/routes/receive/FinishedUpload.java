package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import java.util.List;
import java.util.Map;

/**
 * What an upload has become after its inbox's steps.
 *
 * @param drafts one for each message. The first has the upload's id
 * @param received the digest of the sender's bytes
 * @param events what the steps did, for the journal
 */
record FinishedUpload(List<CompletedDraft> drafts, ContentDigest received, List<JournalEntry> events) {
    long metadataBytes() {
        return drafts.stream()
                .mapToLong(draft -> CommitSize.bytesOf(draft.metadata()))
                .sum();
    }

    /** Adds properties to each message. Existing properties take precedence. */
    FinishedUpload withProperties(Map<String, String> more) {
        return more.isEmpty()
                ? this
                : new FinishedUpload(
                        drafts.stream()
                                .map(draft -> new CompletedDraft(
                                        draft.draft(), draft.metadata().withProperties(more), draft.digest()))
                                .toList(),
                        received,
                        events);
    }
}
