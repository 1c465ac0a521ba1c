package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.as;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.awaitNothingStaged;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.camel.CloakroomHeaders;
import dev.cloakroom.client.Nack;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.DeliveryError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The component {@code cloakroom:}. */
abstract class CamelComponentCases {
    private final CamelContext camel = new DefaultCamelContext();

    @BeforeEach
    void registerClient() {
        camel.getRegistry().bind("client", as("admin"));
    }

    @AfterEach
    void stopCamel() {
        camel.stop();
    }

    @Test
    void aFileGoesFromOneFolderToAnotherWithoutACopyInMemory(@TempDir Path folder) throws Exception {
        Files.write(Files.createDirectory(folder.resolve("in")).resolve("größe.bin"), bytes(3_000_000));
        List<Object> seen = new CopyOnWriteArrayList<>();
        RouteBuilder.addRoutes(camel, routes -> {
            routes.from("file:" + folder.resolve("in") + "?initialDelay=0")
                    .setHeader(CloakroomHeaders.PROPERTY_PREFIX + "region", routes.constant("eu"))
                    .to("cloakroom:inbox:work");
            routes.from("cloakroom:outlet:workers?concurrentConsumers=2")
                    .process(exchange -> seen.addAll(List.of(
                            exchange.getMessage().getBody().getClass().getSimpleName(),
                            exchange.getMessage().getHeader(CloakroomHeaders.PROPERTY_PREFIX + "region"))))
                    .to("file:" + folder.resolve("a"))
                    .to("file:" + folder.resolve("b"));
        });
        camel.start();

        await().until(() -> !seen.isEmpty());
        awaitNothingStaged();

        assertThat(seen).containsExactly("PayloadBody", "eu");
        assertThat(folder.resolve("a/größe.bin"))
                .hasBinaryContent(bytes(3_000_000))
                .hasSameBinaryContentAs(folder.resolve("b/größe.bin"));
    }

    @Test
    void aFailedExchangeIsANack() throws Exception {
        List<String> bodies = new CopyOnWriteArrayList<>();
        RouteBuilder.addRoutes(
                camel,
                routes -> routes.from("cloakroom:outlet:workers").process(exchange -> {
                    bodies.add(exchange.getMessage().getBody(String.class));
                    throw exchange.getMessage().getHeader(CloakroomHeaders.ATTEMPT, Integer.class) == 1
                            ? new IOException("ftp://user:secret@host")
                            : new Nack("bad-order", DeliveryError.Category.PERMANENT, "No customer.");
                }));
        camel.start();

        UUID id = UUID.fromString(camel.createProducerTemplate()
                .send("cloakroom:inbox:work", exchange -> exchange.getMessage().setBody("größe"))
                .getMessage()
                .getHeader(CloakroomHeaders.MESSAGE_ID, String.class));

        assertThat(as("admin")
                        .await(id, Duration.ofMinutes(1))
                        .deliveries()
                        .get(0)
                        .error()
                        .code())
                .isEqualTo("bad-order");
        assertThat(bodies).containsExactly("größe", "größe");
        assertThat(as("admin").journal().history(id).toString())
                .contains("IOException")
                .doesNotContain("secret");
        as("admin").terminate(id, Selection.all());
    }

    @ParameterizedTest
    @CsvSource({
        "cloakroom:work, must be cloakroom:inbox:NAME",
        "cloakroom:outlet:workers, cannot send to an outlet",
        "cloakroom:inbox:nowhere, no inbox named"
    })
    void aWrongUriIsExplained(String uri, String explanation) {
        camel.start();

        assertThatThrownBy(() -> camel.createProducerTemplate().sendBody(uri, "x"))
                .hasStackTraceContaining(explanation);
    }
}
