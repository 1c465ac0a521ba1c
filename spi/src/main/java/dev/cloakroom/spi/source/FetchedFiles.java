package dev.cloakroom.spi.source;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Records the files that inboxes have fetched, and that are still at their sources. Each method commits at once. */
public interface FetchedFiles {
    /**
     * One version of a file.
     *
     * @param source names the server and the account, without a secret
     */
    record SourceFile(String inbox, String source, String path, FileVersion version) {}

    /**
     * A received file that is to be removed from its source.
     *
     * @param sha256 of the bytes that were received
     * @param moveTo null if the file is to be deleted
     */
    record Removal(
            UUID id,
            SourceFile file,
            String sha256,
            @Nullable String moveTo) {}

    /** Records a received file that stays at its source, in place of its earlier version. */
    void keep(SourceFile file);

    boolean isKept(SourceFile file);

    /** Adds a removal, or replaces its digest. */
    void save(Removal removal);

    boolean awaitsRemoval(SourceFile file);

    boolean hasRemoval(UUID id);

    /** A random page of removals, so that those which always fail do not hold up the others. */
    List<Removal> removals(String inbox, String source);

    void delete(Removal removal);
}
