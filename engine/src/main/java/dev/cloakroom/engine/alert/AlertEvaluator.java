package dev.cloakroom.engine.alert;

import dev.cloakroom.engine.settings.AlertKind;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.sql.alert.AlertDao;
import java.net.URI;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares what is wrong now with the alerts that are firing, and fires or resolves the difference. It keeps no state, so a new leader
 * continues where the old one stopped.
 */
public final class AlertEvaluator {
    private static final Logger LOG = LoggerFactory.getLogger(AlertEvaluator.class);

    private final Supplier<Routing> routing;
    private final AlertDao alerts;
    private final DeliveryChecks deliveries;
    private final NodeChecks nodes;
    private final URI nodeUrl;
    private final Clock clock;

    public AlertEvaluator(
            Supplier<Routing> routing,
            AlertDao alerts,
            DeliveryChecks deliveries,
            NodeChecks nodes,
            URI nodeUrl,
            Clock clock) {
        this.routing = routing;
        this.alerts = alerts;
        this.deliveries = deliveries;
        this.nodes = nodes;
        this.nodeUrl = nodeUrl;
        this.clock = clock;
    }

    /** A check that fails leaves its alerts as they are, and does not stop the other checks. */
    public void evaluate() {
        List<Alert> firing = alerts.firing();
        RuntimeException failure = null;
        for (AlertKind kind : AlertKind.values()) {
            try {
                evaluate(
                        kind,
                        firing.stream()
                                .filter(alert -> alert.kind().equals(kind.toString()))
                                .collect(Collectors.toMap(Alert::subject, alert -> alert)));
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void evaluate(AlertKind kind, Map<String, Alert> firing) {
        List<String> receivers = routing.get().alerts().receiversOf(kind);
        Map<String, Alert> ended = new HashMap<>(firing);
        for (AlertCondition condition : check(kind, firing)) {
            Alert earlier = ended.remove(condition.subject());
            Alert alert = new Alert(
                    kind.toString(),
                    "firing",
                    condition.subject(),
                    condition.text().replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " "),
                    condition.count(),
                    URI.create(nodeUrl + "/#/" + condition.page()),
                    earlier == null ? clock.instant() : earlier.since());
            if (earlier == null && alerts.fire(alert, receivers)) {
                LOG.warn("Alert {}: {}", kind, alert.text());
            } else if (earlier != null && !earlier.equals(alert)) {
                alerts.update(alert);
            }
        }
        for (Alert alert : ended.values()) {
            String text = "Resolved: " + resolution(kind).formatted(alert.subject());
            if (alerts.resolve(
                    new Alert(
                            alert.kind(), "resolved", alert.subject(), text, alert.count(), alert.url(), alert.since()),
                    receivers,
                    clock.instant())) {
                LOG.info("Alert {}: {}", kind, text);
            }
        }
    }

    private List<AlertCondition> check(AlertKind kind, Map<String, Alert> firing) {
        return switch (kind) {
            case SUSPENDED -> deliveries.suspended(firing);
            case MISSING -> deliveries.missing();
            case OUTLET_DOWN -> deliveries.outletsDown(firing);
            case BACKLOG -> deliveries.backlogs(firing);
            case REFUSED -> deliveries.refused();
            case STORE_NEARLY_FULL -> nodes.fullStores(firing);
            case IN_DOUBT -> nodes.inDoubt();
            case NODE_LOST -> nodes.lostNodes();
            case CERTIFICATE_EXPIRING -> nodes.expiringCertificates();
        };
    }

    /** Each text is also true if the subject has been removed from the configuration. */
    private static String resolution(AlertKind kind) {
        return switch (kind) {
            case SUSPENDED -> "nothing is suspended under %s any more.";
            case MISSING -> "the expected file %s is no longer missing.";
            case OUTLET_DOWN -> "outlet %s is no longer reported as down.";
            case BACKLOG -> "outlet %s no longer has old pending deliveries.";
            case REFUSED -> "inbox %s has refused no file for an hour.";
            case STORE_NEARLY_FULL -> "store %s is no longer nearly full.";
            case IN_DOUBT -> "no transaction of the %s is in doubt.";
            case NODE_LOST -> "node %s is back, or has been gone for a day.";
            case CERTIFICATE_EXPIRING -> "%s no longer uses a certificate that expires soon.";
        };
    }
}
