package dev.cloakroom.sql.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryWritersTest {
    /** Also matches a statement that is split over lines or concatenated strings. */
    private static final Pattern WRITE = Pattern.compile(
            "\\b(INTO|UPDATE|DELETE[\\s\"+]+FROM|TRUNCATE|COPY)[\\s\"+]+((TABLE|ONLY)\\s+)*cloakroom\\.(visible_)?delivery\\b",
            Pattern.CASE_INSENSITIVE);

    @Test
    void onlyTheStateMachinesAndMaintenanceWriteToTheDeliveryTable() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            assertThat(files.filter(Files::isRegularFile)
                            .filter(file -> WRITE.matcher(Uncheck.apply(Files::readString, file))
                                    .find())
                            .map(file -> file.getFileName().toString()))
                    .containsExactlyInAnyOrder(
                            "DeliveryStateMachine.java", "WaitingStateMachine.java", "DeliveryMaintenance.java");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO cloakroom.delivery (id)",
                "update\n    cloakroom.delivery d SET",
                "\"DELETE FROM \"\n + \"cloakroom.delivery\"",
                "MERGE INTO cloakroom.visible_delivery",
                "TRUNCATE TABLE cloakroom.delivery"
            })
    void theScanRecognizesAWrite(String source) {
        assertThat(source).containsPattern(WRITE);
    }
}
