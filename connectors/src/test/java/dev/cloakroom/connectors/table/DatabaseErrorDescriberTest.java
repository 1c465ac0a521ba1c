package dev.cloakroom.connectors.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.util.ServerErrorMessage;

class DatabaseErrorDescriberTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "unnamed portal parameter $2 = '...'",
                "unbenanntes Portal Parameter $2 = '...'",
                "COPY t, line 1, column tags: \"parameter $1 = 'x'\"",
                "COPY t, Zeile 1, Spalte tags: »x«"
            })
    void theColumnIsFoundInAnyLanguage(String context) {
        ServerErrorMessage error = new ServerErrorMessage("SERROR\0C22P02\0W" + context + "\0");

        assertThat(DatabaseErrorDescriber.badRow(5, error, List.of(column("n"), column("tags"))))
                .hasMessage("Line 5, column tags: the value is not valid for the column's type.");
    }

    /** The type plays no part in an error. */
    private static Column column(String name) {
        return new Column(name, name, null);
    }
}
