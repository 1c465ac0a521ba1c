package dev.cloakroom.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import picocli.CommandLine;

/**
 * Compares the public API (Java, command line, error codes and HTTP) with a snapshot. A release may add lines to the
 * snapshot, but must never remove one. To add lines, copy the file that this test writes to {@code target}.
 */
class PublicSurfaceTest {
    @Test
    void matchesTheSnapshot() throws IOException {
        List<String> surface = Stream.of(classes(), commands(Main.commands("")), errors(), http())
                .flatMap(Function.identity())
                .map(line -> line.replaceAll("\\b([a-z]+\\.)+(?=[A-Z])|\\b(public|final|abstract) ", ""))
                .distinct()
                .sorted()
                .toList();
        Files.write(Path.of("target/public-surface.txt"), surface);
        List<String> snapshot = Files.readAllLines(Path.of("src/test/resources/public-surface.txt"));

        assertThat(surface)
                .as("the current API, which must keep every line of the snapshot")
                .containsAll(snapshot);
        assertThat(snapshot).as("the snapshot, which must list every addition").containsAll(surface);
    }

    private static Stream<String> classes() {
        return new ClassFileImporter()
                .importPackages("dev.cloakroom.client", "dev.cloakroom.protocol").stream()
                        .<Class<?>>map(JavaClass::reflect)
                        .filter(type -> Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getEnclosingClass)
                                .allMatch(outer -> Modifier.isPublic(outer.getModifiers())))
                        .flatMap(type -> Stream.of(
                                Stream.of(type.getName()),
                                Stream.of(type.getConstructors()).map(constructor -> constructor.toGenericString()),
                                Stream.of(type.getFields())
                                        .filter(field -> field.getDeclaringClass() == type)
                                        .map(field -> field.toGenericString()),
                                Stream.of(type.getMethods())
                                        .filter(method -> method.getDeclaringClass() == type
                                                && !method.isBridge()
                                                && !method.getName().matches("equals|hashCode|toString"))
                                        .map(method -> method.toGenericString())))
                        .flatMap(Function.identity())
                        .map(line -> "java " + line);
    }

    private static Stream<String> commands(CommandLine command) {
        String name = command.getCommandSpec().qualifiedName();
        return Stream.concat(
                command.getCommandSpec().optionsMap().keySet().stream()
                        .filter(option -> !option.matches("-V|-h|--version"))
                        .map(option -> name + " " + option),
                command.getSubcommands().values().stream().flatMap(PublicSurfaceTest::commands));
    }

    private static Stream<String> errors() {
        return Stream.of(ErrorCode.values()).map(error -> "error " + error.status() + " " + error.code());
    }

    /** Lists the HTTP routes, except those of the console, and the fields of their JSON schemas. */
    private static Stream<String> http() throws IOException {
        try (InputStream yaml = PublicSurfaceTest.class.getResourceAsStream("/dev/cloakroom/server/openapi.yaml")) {
            Object loaded = new Load(LoadSettings.builder()
                            .setMaxAliasesForCollections(1_000)
                            .build())
                    .loadFromInputStream(yaml);
            JsonNode document = Json.read(Json.write(loaded), JsonNode.class);
            return Stream.concat(
                    document.get("paths")
                            .propertyStream()
                            .filter(path -> !path.getKey().matches("/console.*|/logout"))
                            .flatMap(path -> path.getValue()
                                    .propertyStream()
                                    .filter(method -> !method.getKey().equals("parameters"))
                                    .map(method -> "http " + path.getKey() + " " + method.getKey())),
                    document.at("/components/schemas")
                            .propertyStream()
                            .flatMap(schema -> schema.getValue().findValues("properties").stream()
                                    .flatMap(JsonNode::propertyStream)
                                    .map(field -> "json " + schema.getKey() + " " + field.getKey())));
        }
    }
}
