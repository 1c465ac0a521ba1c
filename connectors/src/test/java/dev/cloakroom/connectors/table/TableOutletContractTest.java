package dev.cloakroom.connectors.table;

import static dev.cloakroom.connectors.table.TableSettingsBuilder.tsv;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.contracts.OutletContract;
import dev.cloakroom.contracts.Work;
import dev.cloakroom.spi.outlet.Outlet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each payload is rows with its seed, a line number and some text. */
class TableOutletContractTest extends OutletContract {
    private static final String TEXT = "x".repeat(1_000);

    @RegisterExtension
    final TableFixture table = new TableFixture();

    @BeforeEach
    void createTable() {
        table.create("seed int, line int, text text");
    }

    @Override
    protected Outlet newOutlet() {
        return table.open(tsv().columns("seed", "line", "text").build());
    }

    @Override
    protected byte[] content(int size, int seed) {
        return IntStream.rangeClosed(0, size / TEXT.length())
                .mapToObj(line -> seed + "\t" + line + "\t" + TEXT + "\n")
                .collect(Collectors.joining())
                .getBytes(UTF_8);
    }

    @Override
    protected List<byte[]> received() {
        return TableFixture.DATABASE
                .query(
                        "SELECT string_agg(concat_ws(chr(9), seed, line, text) || chr(10), '' ORDER BY line) FROM t GROUP BY seed")
                .stream()
                .map(file -> file.getBytes(UTF_8))
                .toList();
    }

    @Override
    protected void stopDestination() {
        TableFixture.DATABASE.refuseConnections();
    }

    @Override
    protected void startDestination() {
        TableFixture.DATABASE.allowConnections();
    }

    @Override
    protected boolean isTransactional() {
        return true;
    }

    @Override
    protected void inTransaction(Work work) throws Exception {
        table.database.inTransaction(work);
    }
}
