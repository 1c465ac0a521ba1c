package dev.cloakroom.sql.backup;

import java.util.List;
import java.util.Map;

/**
 * Describes a dump of the catalog. Its JSON is stored in backups, so a field can only be added.
 *
 * @param schemaVersion the latest migration that had been applied
 * @param tables the quoted and comma-separated columns of each table
 * @param sequences the last value of each sequence that has been used
 * @param unfinishedTransactions the transactions that had been decided, but whose branches had not all committed
 */
public record DumpContents(
        String schemaVersion,
        Map<String, String> tables,
        Map<String, Long> sequences,
        List<Store> stores,
        List<String> unfinishedTransactions) {
    /** The name of this record's entry in the ZIP file. */
    static final String ENTRY = "contents.json";

    /** A store, whether it had any payload or draft, and the keys that those need. */
    public record Store(String name, String identity, boolean inUse, List<String> keys) {}

    static String entryOf(String table) {
        return "tables/" + table + ".tsv";
    }
}
