package dev.cloakroom.connectors.table;

import static dev.cloakroom.connectors.table.TableSettingsBuilder.csv;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Pins the names that a table outlet shares with other nodes, or stores. Changing one breaks existing installations.
 */
class TableStoredNamesTest {
    @RegisterExtension
    final TableFixture table = new TableFixture();

    @Test
    void advisoryLockForCreatingTheTable() throws Exception {
        table.open(csv().header().createWith("""
                CREATE TABLE t AS SELECT classid, objid, objsubid, mode FROM pg_locks
                WHERE locktype = 'advisory' AND pid = pg_backend_pid()""").build());

        table.context.runTasks();

        assertThat(table.rows())
                .isEqualTo(
                        TableFixture.DATABASE.query(
                                "SELECT ROW(CAST(hashtext('cloakroom.table') AS oid), CAST(hashtext('t') AS oid), 2, 'ExclusiveLock')"));
    }

    @ParameterizedTest
    @CsvSource({"a.csv, a.skipped.csv", "a.tar.gz, a.tar.skipped.gz", "a, a.skipped", ".a, .a.skipped"})
    void nameOfSkippedRows(String original, String name) {
        assertThat(SkippedRowsWriter.nameFor(original)).isEqualTo(name);
        assertThat(SkippedRowsWriter.isNamedAsSkipped(name)).isTrue();
        assertThat(SkippedRowsWriter.isNamedAsSkipped(original)).isFalse();
    }

    @Test
    void nameOfSkippedRowsIfTheOriginalIsLong() {
        assertThat(SkippedRowsWriter.nameFor("😀".repeat(62) + ".csv")).isEqualTo("😀".repeat(60) + ".skipped.csv");
        assertThat(SkippedRowsWriter.nameFor("a." + "b".repeat(253))).isEqualTo("rows.skipped");
    }
}
