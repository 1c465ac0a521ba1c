package dev.cloakroom.connectors.table;

import static dev.cloakroom.connectors.table.TableSettingsBuilder.csv;
import static dev.cloakroom.connectors.table.TableSettingsBuilder.tsv;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.contracts.TestAttempts;
import dev.cloakroom.contracts.TestPayload;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.spi.outlet.HeldMessage;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.nio.charset.Charset;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhenRowsAreSkippedTest {
    private static final String PEOPLE = "name text, note text";
    private static final TableSettings LENIENT = csv().header().maxBadRows(100).build();
    private static final TableSettings LOG =
            tsv().columns("name", "note").maxBadRows(100).build();

    @RegisterExtension
    final TableFixture table = new TableFixture();

    @Test
    void aBadRowIsHeldAndReported() throws Exception {
        table.create("n int");

        Outlet.Written result = table.load(LENIENT, "numbers.csv", utf8("n\n1\nx\n"));

        TestHeldMessage held = table.onlyHeld();
        assertThat(held.name).isEqualTo("numbers.skipped.csv");
        assertThat(held.description()).matches("Holds the rows of message \\S{36} that outlet out skipped\\.");
        assertThat(result.counts()).isEqualTo(Map.of("rows", 1L, "skipped", 1L, "expired", 0L));
        assertThat(result.events())
                .containsExactly(new DeliveryEvent(
                        "row-skipped",
                        true,
                        "Line 3, column n: the value is not valid for the column's type. The row is kept in message "
                                + held.id() + ".",
                        "bad-data",
                        Map.of("line", 3L)));
    }

    @Test
    void aFileWithoutBadRowsLeavesNoHeldMessage() throws Exception {
        table.create("n int");

        assertThat(table.load(LENIENT, "n\n1\n").events()).isEmpty();
        assertThat(table.held()).isEmpty();
    }

    @Test
    void aDiscardedLoadDiscardsItsSkippedRows() throws Exception {
        table.create("n int");
        byte[] file = utf8("n\n1\nx\n");
        TestHeldMessage held = new TestHeldMessage("f.skipped");
        Payload payload = new TestPayload(file) {
            @Override
            public HeldMessage newHeldMessage(String name) {
                return held;
            }
        };

        table.database.inTransaction(() -> {
            Outlet.Written result = (Outlet.Written) table.open(LENIENT).send(TestAttempts.first("f", file), payload);
            assertThat(held.isKept()).isTrue();
            result.discard().close();
        });

        assertThat(held.isKept()).isFalse();
        assertThat(table.rows()).isEmpty();
    }

    @Test
    void aShiftedRowThatWasSkippedIsStillBadOnItsOwn() throws Exception {
        table.create(PEOPLE);
        table.load(LENIENT, "name,note\nAnn,x\nBob,y\nSmith,Eve,\n");
        TestHeldMessage skipped = table.onlyHeld();

        DeliveryError error = table.error(LENIENT, skipped.name, skipped.bytes());

        assertThat(error.description()).contains("an extra delimiter");
        assertThat(table.rows()).containsExactly("(Ann,x)", "(Bob,y)");
    }

    @Test
    void aLineInAnotherEncodingIsOneBadRowAndKeepsItsBytes() throws Exception {
        table.create(PEOPLE);
        String good = "host\ttext\n".repeat(500);

        table.load(LOG, "f", (good + "host\tcafé\n" + good + "host\t\u00F0\u009F").getBytes(ISO_8859_1));

        assertThat(table.rows()).hasSize(1_000);
        assertThat(table.onlyHeld().bytes()).isEqualTo("host\tcafé\nhost\t\u00F0\u009F".getBytes(ISO_8859_1));
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-8, UTF-8, true",
        "UTF-16LE, UTF-16LE, true",
        "UTF-16BE, UTF-16BE, true",
        "GB18030, GB18030, true",
        "UTF-16, UTF-16LE, false",
        "UTF-16, UTF-16BE, false",
        "UTF-32, UTF-32LE, false",
        "UTF-32, UTF-32BE, false",
        "UTF-32LE, UTF-32LE, false"
    })
    void aByteOrderMarkIsNoPartOfTheFirstValue(Charset setting, Charset actual, boolean isMarkCopied) throws Exception {
        table.create("name varchar(3)");

        table.load(
                tsv().columns("name").maxBadRows(1).encoding(setting).build(),
                "f",
                "\uFEFFAnn\nJürgen\n".getBytes(actual));

        assertThat(table.rows()).containsExactly("(Ann)");
        assertThat(table.onlyHeld().bytes()).isEqualTo(((isMarkCopied ? "\uFEFF" : "") + "Jürgen\n").getBytes(setting));
    }

    @Test
    void aRowThatATriggerDropsOrRefusesIsHeld() throws Exception {
        table.create(PEOPLE);
        TableFixture.DATABASE.execute("""
                CREATE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    IF NEW.name = 'Bob' THEN RETURN NULL; ELSIF NEW.name = 'Eve' THEN RAISE 'No %', NEW.note; END IF;
                    RETURN NEW;
                END $$;
                CREATE TRIGGER guard BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION guard()""");

        Outlet.Written result = table.load(LENIENT, "name,note\nBob,y\nAnn,x\nEve,secret\n");

        assertThat(table.rows()).containsExactly("(Ann,x)");
        assertThat(table.onlyHeld().bytes()).isEqualTo(utf8("name,note\nBob,y\nEve,secret\n"));
        assertThat(result.events().toString()).contains("triggersDropRows").doesNotContain("secret");
    }

    @Test
    void aTableWithRowLevelSecurityLoadsTheRowsThatItsPoliciesAllow() throws Exception {
        table.create("n int GENERATED ALWAYS AS IDENTITY, \"who?\" varchar(3), tags int[]");
        TableFixture.DATABASE.execute(
                "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON t WITH CHECK (n < 10)");

        Outlet.Written result = table.load(LENIENT, "n,who?,tags\n1,Ann,{1}\n10,Bob,\n2,,\n3,Eve,{secret}\n4,a\\b,\n");

        assertThat(table.rows()).containsExactly("(1,Ann,{1})", "(2,,)", "(4,\"a\\\\b\",)");
        assertThat(table.onlyHeld().bytes()).isEqualTo(utf8("n,who?,tags\n10,Bob,\n3,Eve,{secret}\n"));
        assertThat(result.events().toString())
                .contains("Line 3: a row-level security policy", "Line 5, column tags")
                .doesNotContain("secret");
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
