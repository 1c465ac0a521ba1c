package dev.cloakroom.engine;

import static dev.cloakroom.engine.TestEngine.inbox;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.engine.settings.SourceSettings;
import dev.cloakroom.spi.source.FetchedPayload;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import dev.cloakroom.spi.source.SourceContext;
import dev.cloakroom.spi.source.SourceDefinition;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class WhenSourcesAreReloadedTest {
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final String first = "first-" + UUID.randomUUID();
    private final String renamed = "renamed-" + UUID.randomUUID();
    private final AtomicReference<Ingest> ingest = new AtomicReference<>();

    private final SourceDefinition source = new SourceDefinition() {
        @Override
        public String location() {
            return first;
        }

        @Override
        public Closeable start(Ingest given, SourceContext context) {
            ingest.set(given);
            events.add("start " + context.name());
            context.warnings().raise("problem", "A problem of " + context.name());
            return () -> events.add("stop " + context.name());
        }
    };

    @Test
    void aSourceRestartsOnlyIfItsOwnSettingsChange() throws Exception {
        configure(first, "one");
        configure(first, "one");
        assertThat(events).containsExactly("start " + first);

        configure(first, "two");
        assertThat(events).containsExactly("start " + first, "stop " + first, "start " + first);
    }

    @Test
    void aRenamedInboxWaitsUntilItsOldSourceHasStopped() throws Exception {
        configure(first, "one");
        configure(renamed, "one");
        assertThat(events).containsExactly("start " + first);

        TestEngine.TASKS.run("the source of inbox " + first);
        TestEngine.TASKS.run("the source of inbox " + renamed);

        assertThat(events).containsExactly("start " + first, "stop " + first, "start " + renamed);
        assertThat(TestEngine.API.monitoring().warnings().all())
                .contains("A problem of " + renamed)
                .doesNotContain("A problem of " + first);
    }

    @Test
    void twoInboxesCanReadOneLocation() throws Exception {
        TestEngine.route(
                List.of(inbox(first), inbox(renamed)),
                List.of(
                        new SourceSettings(first, "test", source, "one"),
                        new SourceSettings(renamed, "test", source, "one")),
                Map.of());
        TestEngine.TASKS.run("sources");
        TestEngine.TASKS.run("the source of inbox " + first);
        TestEngine.TASKS.run("the source of inbox " + renamed);

        assertThat(events).containsExactlyInAnyOrder("start " + first, "start " + renamed);
    }

    @Test
    void aSourceFinishesItsPayloadAfterItsInboxIsRemoved() throws Exception {
        configure(first, "one");
        TestEngine.route(List.of(), List.of(), Map.of());
        List<String> inboxes = new CopyOnWriteArrayList<>();
        TestEngine.ENGINE.addStepListener(
                step -> Optional.ofNullable(step.subject()).ifPresent(message -> inboxes.add(message.inbox())));

        ingest.get().receive(new FetchedPayload("id", null, "late", 1L, null), new ByteArrayInputStream(new byte[1]));

        assertThat(inboxes).contains(first);
    }

    @Test
    void aRefusedPayloadIsNotReadAgainUntilAReload() throws Exception {
        FetchedPayload tooLarge = new FetchedPayload("id", null, "large", null, null);
        List<Boolean> wasRead = new ArrayList<>();

        for (boolean reloads : List.of(true, false, true)) {
            if (reloads) {
                configure(first, "one");
            }
            InputStream bytes = new ByteArrayInputStream(new byte[2 << 20]);
            assertThatThrownBy(() -> ingest.get().receive(tooLarge, bytes))
                    .isInstanceOf(PayloadRejectedException.class)
                    .hasMessageContaining("too-large");
            wasRead.add(bytes.available() < 2 << 20);
        }

        assertThat(wasRead).containsExactly(true, false, true);
    }

    private void configure(String inbox, String version) throws Exception {
        TestEngine.route(List.of(inbox(inbox)), List.of(new SourceSettings(inbox, "test", source, version)), Map.of());
        TestEngine.TASKS.run("sources");
        TestEngine.TASKS.run("the source of inbox " + inbox);
    }
}
