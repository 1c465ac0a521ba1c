package dev.cloakroom.engine;

import static dev.cloakroom.engine.TestDestination.HOURLY;
import static dev.cloakroom.engine.TestDestination.START;
import static dev.cloakroom.engine.TestEngine.API;
import static dev.cloakroom.engine.TestEngine.TASKS;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.engine.settings.AlertKind;
import dev.cloakroom.engine.settings.AlertSettings;
import dev.cloakroom.engine.settings.SourceSettings;
import dev.cloakroom.notifier.operator.CommandScope;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.ExpectedFile;
import dev.cloakroom.routes.policy.Expectation;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.routes.policy.Window;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.source.FetchedPayload;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import dev.cloakroom.spi.source.SourceContext;
import dev.cloakroom.spi.source.SourceDefinition;
import dev.cloakroom.sql.alert.AlertDao;
import dev.cloakroom.sql.alert.ExpectationDao;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WhenAlertsFireTest {
    @RegisterExtension
    final TestDestination outlet = new TestDestination();

    private final List<AlertDao.AlertEvent> offered = new CopyOnWriteArrayList<>();
    private volatile boolean isReceiverDown;

    @Test
    void manySuspensionsForOneCauseFireOnceAndResolveOnce() throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY, alerts(AlertKind.SUSPENDED));
        outlet.failures = text -> DeliveryException.permanent("http-410", "It is gone.");
        for (int round = 1; round <= 2; round++) {
            outlet.upload(4);
            outlet.settle();
            assertThat(firing(AlertKind.SUSPENDED)).extracting(Alert::count).containsExactly(4L * round);
        }
        assertThat(firing(AlertKind.SUSPENDED).get(0).url())
                .hasToString("http://127.0.0.1:8750/#/messages?state=suspended&code=http-410&outlet=" + outlet.name);

        outlet.failures = text -> null;
        API.delivering().operator().retryAll(new CommandScope(null, null, null, false, "ann"));

        assertThat(firing(AlertKind.SUSPENDED)).isEmpty();
        assertThat(sent()).extracting(Alert::state).containsExactly("firing", "resolved");
    }

    @Test
    void aReceiverThatWasDownGetsBothEventsInOrderUnderTheSameIds() throws Exception {
        isReceiverDown = true;
        outlet.open(FlowPolicy.DEFAULT, HOURLY, alerts(AlertKind.OUTLET_DOWN));
        outlet.failures = text -> DeliveryException.retryable("unreachable", "It is down.");
        outlet.upload(6);
        outlet.settle();
        assertThat(firing(AlertKind.OUTLET_DOWN)).as("a short outage").isEmpty();
        outlet.advance(ofSeconds(10));
        assertThat(firing(AlertKind.OUTLET_DOWN)).extracting(Alert::count).containsExactly(6L);
        TASKS.run("alert receivers");
        await().until(() ->
                API.monitoring().warnings().all().toString().contains("Alerts cannot be sent to " + outlet.name));
        outlet.failures = text -> null;
        outlet.advance(ofSeconds(30));
        assertThat(firing(AlertKind.OUTLET_DOWN)).isEmpty();

        isReceiverDown = false;

        assertThat(sent()).extracting(Alert::state).containsExactly("firing", "firing", "resolved");
        assertThat(offered.get(0).id())
                .isEqualTo(offered.get(1).id())
                .isNotEqualTo(offered.get(2).id());
    }

    @Test
    void anExpectedFileIsLateAtItsDeadlineUntilAMatchingMessageArrives() throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY, alerts(AlertKind.MISSING, dailyFile()));
        assertThat(firing(AlertKind.MISSING)).isEmpty();
        outlet.upload("other");
        outlet.advance(ofHours(1).minusMillis(1));
        assertThat(API.alerting().expectedFiles().list())
                .extracting(ExpectedFile::state)
                .containsExactly("due");

        outlet.advance(ofMillis(1));
        assertThat(firing(AlertKind.MISSING)).extracting(Alert::subject).containsExactly(outlet.name + "/daily");
        UUID id = outlet.upload("daily").get(0);

        assertThat(firing(AlertKind.MISSING)).isEmpty();
        assertThat(API.alerting().expectedFiles().list())
                .extracting(ExpectedFile::state, ExpectedFile::lastMessage)
                .containsExactly(tuple("arrived", id));
        assertThat(sent()).extracting(Alert::state).containsExactly("firing", "resolved");
    }

    @Test
    void aFileThatCameBeforeItWasExpectedCounts() throws Exception {
        outlet.open(FlowPolicy.DEFAULT, HOURLY);
        outlet.upload("daily");
        outlet.settle();
        outlet.open(FlowPolicy.DEFAULT, HOURLY, alerts(AlertKind.MISSING, dailyFile()));
        TASKS.run("alerts");

        outlet.advance(ofHours(2));

        assertThat(firing(AlertKind.MISSING)).isEmpty();
    }

    @Test
    void aBacklogAgesOnlyWhileTheWindowIsOpen() throws Exception {
        Window evening =
                new Window(LocalTime.of(20, 0), LocalTime.of(23, 0), EnumSet.allOf(DayOfWeek.class), ZoneOffset.UTC);
        outlet.open(new FlowPolicy(null, null, evening, null, ofHours(1)), HOURLY);
        API.delivering().sendRoutes().setPaused(outlet.name, true, "ann");
        outlet.upload(2);

        outlet.advance(ofHours(8).plusMinutes(59));
        assertThat(firing(AlertKind.BACKLOG)).isEmpty();
        outlet.advance(ofMinutes(1));

        assertThat(firing(AlertKind.BACKLOG)).extracting(Alert::count).containsExactly(2L);
    }

    @Test
    void aFetchedFileHasItsSourceAsItsSenderAndARefusedOneFires() throws Exception {
        AtomicReference<Ingest> source = new AtomicReference<>();
        SourceDefinition definition = new SourceDefinition() {
            @Override
            public String location() {
                return outlet.name;
            }

            @Override
            public Closeable start(Ingest ingest, SourceContext context) {
                source.set(ingest);
                return () -> {};
            }
        };
        TestEngine.route(
                List.of(TestEngine.inbox(outlet.name)),
                List.of(new SourceSettings(outlet.name, "mailbox", definition, 1)),
                Map.of(outlet.name, outlet.settings(FlowPolicy.DEFAULT, HOURLY)));
        TASKS.run("sources");

        source.get().receive(fetched("good.txt"), InputStream.nullInputStream());
        assertThatThrownBy(
                        () -> source.get().receive(fetched("large.txt"), new ByteArrayInputStream(new byte[2 << 20])))
                .isInstanceOf(PayloadRejectedException.class);
        outlet.settle();

        assertThat(outlet.requests.get(0).message().sender()).isEqualTo("mailbox:" + outlet.name);
        assertThat(firing(AlertKind.REFUSED))
                .singleElement()
                .extracting(Alert::text)
                .asString()
                .contains("large.txt", "too-large");
        outlet.advance(ofMinutes(61));
        assertThat(firing(AlertKind.REFUSED)).isEmpty();
    }

    @Test
    void aCertificateFiresTwoWeeksBeforeItExpires() throws Exception {
        OutletDefinition definition = new OutletDefinition() {
            @Override
            public Outlet open(OutletContext context) {
                return outlet;
            }

            @Override
            public Optional<Instant> certificateExpiry() {
                return Optional.of(START.plus(Duration.ofDays(15)));
            }
        };
        TestEngine.route(List.of(), List.of(), Map.of(outlet.name, TestEngine.outlet("none", definition)));
        assertThat(firing(AlertKind.CERTIFICATE_EXPIRING)).isEmpty();

        TestEngine.advance(ofHours(25));

        assertThat(firing(AlertKind.CERTIFICATE_EXPIRING))
                .extracting(Alert::subject)
                .containsExactly("outlet " + outlet.name);
    }

    @Test
    void aClientsTransactionThatStaysPreparedIsInDoubt() throws Exception {
        // The age is measured on the database's clock, and the test's clock is far behind that.
        UUID id = API.receiving()
                .transactions()
                .open(null, "in-doubt", ofHours(1))
                .id();
        API.receiving().transactions().prepare(id);
        TASKS.run("alerts");
        assertThat(API.catalog().alerts().firing())
                .extracting(Alert::kind, Alert::subject)
                .contains(tuple("in-doubt", "clients"));

        API.receiving().transactions().rollback(id, new ClientTransactions.Decision(null, "ann", null));
        TASKS.run("alerts");

        assertThat(API.catalog().alerts().firing()).extracting(Alert::kind).doesNotContain("in-doubt");
    }

    private static FetchedPayload fetched(String name) {
        return new FetchedPayload(name, null, name, null, null, Map.of());
    }

    private Expectation dailyFile() {
        return new Expectation(
                new ExpectationDao.Key(outlet.name, "daily"),
                new Selector("prop_key = 'd'", SelectorFields.FOR_FILTERS),
                new Expectation.Daily(
                        LocalTime.MIDNIGHT, LocalTime.of(13, 0), EnumSet.allOf(DayOfWeek.class), ZoneOffset.UTC));
    }

    private AlertSettings alerts(AlertKind kind, Expectation... expectations) {
        return new AlertSettings(
                Map.of(outlet.name, new AlertSettings.Receiver(Set.of(kind), event -> {
                    if (event.alert().subject().contains(outlet.name)) {
                        offered.add(event);
                        if (isReceiverDown) {
                            throw new IOException("It is down");
                        }
                    }
                })),
                List.of(expectations));
    }

    private List<Alert> firing(AlertKind kind) throws Exception {
        TASKS.run("alerts");
        return API.monitoring().status().status().alerts().stream()
                .filter(alert ->
                        alert.kind().equals(kind.toString()) && alert.subject().contains(outlet.name))
                .toList();
    }

    private List<Alert> sent() {
        await().pollInSameThread().until(() -> {
            TASKS.run("alert receivers");
            return !API.catalog().alerts().receiversWithEvents().contains(outlet.name);
        });
        return offered.stream().map(AlertDao.AlertEvent::alert).toList();
    }
}
