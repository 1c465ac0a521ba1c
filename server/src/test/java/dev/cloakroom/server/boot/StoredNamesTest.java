package dev.cloakroom.server.boot;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.server.http.ConsoleApi;
import dev.cloakroom.server.monitor.ConsoleOverview;
import dev.cloakroom.server.monitor.MessageMeters;
import dev.cloakroom.server.monitor.MetricsExporter;
import dev.cloakroom.sql.report.ConsoleDao;
import dev.cloakroom.sql.report.TrafficDao;
import dev.cloakroom.staging.QuotaManager;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the names that are stored, or that the console and Prometheus read, so that a rename cannot change them. */
class StoredNamesTest {
    @Test
    void consoleOverviewKeepsItsJsonFields() {
        TrafficDao.Amount amount = new TrafficDao.Amount(1, 2);
        ConsoleOverview overview = new ConsoleOverview(
                List.of("o"),
                List.of("w"),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(new ConsoleOverview.InboxView("in", "disk", amount)),
                List.of(new ConsoleOverview.StoreView(
                        "disk",
                        new QuotaManager.Space(1L, 2L, 3L, 4L),
                        List.of(new ConsoleDao.StoreUsage("disk", "held", "out", "ops", 1, 2)))),
                List.of(new ConsoleOverview.OutletView(
                        "out",
                        "folder",
                        new Status.Backlog(1, 2, true, 3L),
                        new ConsoleDao.FailingDeliveries("out", 1, "c", "d"),
                        amount)),
                List.of(new ConsoleOverview.StuckGroup(
                        new ConsoleDao.SuspendedGroup("out", "c", 1, 2, Instant.EPOCH, List.of()), List.of())),
                List.of(new TrafficDao.TrafficPoint(Instant.EPOCH, amount, amount)),
                Map.of("nodes", 1L));

        assertThat(Json.read(Json.write(overview), JsonNode.class)).isEqualTo(Json.read("""
                { "obstacles": ["o"],
                  "warnings": ["w"], "alerts": [], "expected": [], "blocking": [], "routes": [],
                  "inboxes": [{ "name": "in", "store": "disk", "lastHour": { "messages": 1, "bytes": 2 } }],
                  "stores": [{
                    "name": "disk",
                    "space": { "quota": 1, "diskSize": 2, "diskFree": 3, "minFree": 4 },
                    "holders": [
                      { "store": "disk", "reason": "held", "outlet": "out", "token": "ops", "payloads": 1, "bytes": 2 }
                    ] }],
                  "outlets": [{
                    "name": "out",
                    "type": "folder",
                    "backlog": { "pending": 1, "suspended": 2, "paused": true, "oldestPendingSeconds": 3,
                                 "waiting": {}, "waitingFor": null, "waitingUntil": null },
                    "failing": { "outlet": "out", "count": 1, "code": "c", "description": "d" },
                    "lastHour": { "messages": 1, "bytes": 2 } }],
                  "stuck": [{
                    "stuck": { "outlet": "out", "code": "c", "count": 1, "bytes": 2,
                               "since": "1970-01-01T00:00:00.000Z", "newest": [] },
                    "newest": [] }],
                  "traffic": [{ "time": "1970-01-01T00:00:00.000Z",
                                "in": { "messages": 1, "bytes": 2 }, "out": { "messages": 1, "bytes": 2 } }],
                  "oldestPreparedSeconds": { "nodes": 1 } }""", JsonNode.class));
    }

    @Test
    void otherConsoleResponsesKeepTheirJsonFields() {
        assertThat(Stream.concat(
                                Stream.of(ConsoleApi.class.getDeclaredClasses()),
                                Stream.of(ConsoleDao.UnfinishedUpload.class))
                        .map(type -> Stream.of(type.getRecordComponents())
                                .map(RecordComponent::getName)
                                .collect(Collectors.joining(" "))))
                .containsExactlyInAnyOrder(
                        "node token may inboxes outlets paused tracing",
                        "name maxSize requiresTransaction",
                        "uploads inDoubt",
                        "id inbox name sender received length expiresAt transaction");
    }

    @Test
    void countersKeepTheirNamesAndLabels() {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        var unused = new MessageMeters(registry, List.of("in"), List.of("out"));

        assertThat(registry.scrape())
                .contains(
                        "cloakroom_received_messages_total{inbox=\"in\"}",
                        "cloakroom_received_bytes_total{inbox=\"in\"}",
                        "cloakroom_delivered_messages_total{outlet=\"out\"}",
                        "cloakroom_delivered_bytes_total{outlet=\"out\"}",
                        "cloakroom_step_seconds_count{inbox=\"in\",outlet=\"\",step=\"received\"}",
                        "cloakroom_step_seconds_count{inbox=\"\",outlet=\"out\",step=\"delivered\"}",
                        "cloakroom_step_seconds_count{inbox=\"\",outlet=\"out\",step=\"attempt-failed\"}");
    }

    /** Each gauge is named after a constant of a private enum. */
    @Test
    void gaugesKeepTheirNames() {
        assertThat(Stream.of(MetricsExporter.class.getDeclaredClasses())
                        .filter(Class::isEnum)
                        .flatMap(type -> Stream.of(type.getEnumConstants()))
                        .map(gauge -> gauge.toString().toLowerCase(Locale.ROOT)))
                .contains(
                        "ready",
                        "stopped_tasks",
                        "warnings",
                        "pending_deliveries",
                        "oldest_pending_seconds",
                        "outlet_paused",
                        "suspended_deliveries",
                        "suspended_bytes",
                        "store_payloads",
                        "store_used_bytes",
                        "store_quota_bytes",
                        "store_quota_used_bytes",
                        "store_disk_bytes",
                        "store_disk_free_bytes",
                        "store_min_free_bytes",
                        "oldest_prepared_seconds");
    }

    @Test
    void dataFolderKeepsItsFileNames(@TempDir Path root) throws IOException {
        try (DataFolder data = DataFolder.lock(root)) {
            String node = data.nodeName();

            assertThat(root.resolve("node")).hasContent(node);
            assertThat(root.resolve("format")).hasContent("1");
            assertThat(root.resolve("lock")).exists();
        }
    }
}
