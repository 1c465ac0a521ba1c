package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.Json;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two nodes deliver to a partner that allows two requests a second. The partner goes down, and the leader is killed while it is. */
@Tag("long")
class WhenAPartnerHasLimitsIT {
    private static final List<String> CUSTOMERS = List.of("acme", "globex", "initech");
    private static final int FILES_PER_CUSTOMER = 20;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("HH:mm:ss").withZone(ZoneOffset.UTC);

    @Test
    void theRateAndTheOrderHoldAndTheOperatorIsToldOnce() throws Exception {
        Path home = PackagedProduct.newHome();
        try (SharedServers servers = SharedServers.start(home);
                LimitedPartner partner = new LimitedPartner();
                LimitedPartner operator = new LimitedPartner();
                NodeProcess a = new NodeProcess("");
                NodeProcess b = new NodeProcess("")) {
            Instant deadline = Instant.now().plusSeconds(70).truncatedTo(ChronoUnit.SECONDS);
            String yaml = servers.yaml()
                    + """
                stores: { db: { type: postgres } }
                inboxes:
                  orders: { expect: [{ name: daily, filter: "name = 'daily.csv'", from: "%s", by: "%s" }] }
                outlets:
                  api: { type: http, url: "%s/{prop_customer}/{name}", rate: { deliveries: 2/s }, orderBy: prop_customer, retry: { delay: 1s } }
                alerts:
                  ops: { webhook: "%s/hook", secret: whsec_MDEyMzQ1Njc4OWFiY2RlZg== }
                """.formatted(
                                    TIME.format(deadline.minusSeconds(3_600)),
                                    TIME.format(deadline),
                                    partner.url(),
                                    operator.url());
            a.configure("node: a\n" + yaml);
            b.configure("node: b\n" + yaml);
            a.start();
            b.start();
            for (int number = 0; number < FILES_PER_CUSTOMER; number++) {
                for (String customer : CUSTOMERS) {
                    (number % 2 == 0 ? a : b)
                            .client.send(
                                    "orders",
                                    Parcel.of(new ByteArrayInputStream(new byte[100]))
                                            .name(Integer.toString(number))
                                            .property("customer", customer));
                }
            }
            await().until(() -> partner.requests.size() >= 20);

            partner.close();
            await().until(() -> !alerts(operator, "outlet-down").isEmpty());
            assertThat(b.run("status").ok()).contains("waiting for the destination to come back", "outlet-down");
            a.kill();
            partner.start();

            await().atMost(Duration.ofMinutes(4))
                    .until(() -> b.client.status().outlets().get("api").pending() == 0);
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> alerts(operator, "outlet-down").size() > 1
                            && !alerts(operator, "missing").isEmpty()
                            && !alerts(operator, "node-lost").isEmpty());
            assertThat(partner.peakRate()).isEqualTo(2);
            for (String customer : CUSTOMERS) {
                List<Integer> numbers = partner.requests.stream()
                        .map(LimitedPartner.Request::path)
                        .filter(path -> path.startsWith("/" + customer))
                        .map(path -> Integer.valueOf(path.substring(customer.length() + 2)))
                        .toList();
                assertThat(numbers).isSorted();
                assertThat(Set.copyOf(numbers)).hasSize(FILES_PER_CUSTOMER);
            }
            assertThat(alerts(operator, "outlet-down")).extracting(Alert::state).containsExactly("firing", "resolved");
            assertThat(alerts(operator, "missing"))
                    .singleElement()
                    .extracting(Alert::since)
                    .matches(since -> !since.isBefore(deadline) && since.isBefore(deadline.plusSeconds(55)));
            System.out.println(partner.requests.size() + " requests. The missing file fired after "
                    + Duration.between(
                            deadline, alerts(operator, "missing").get(0).since()));

            a.start();
            await().until(() -> alerts(operator, "node-lost").size() == 2);
            b.awaitEmptyStores();
        } finally {
            PathUtils.deleteDirectory(home);
        }
    }

    private static List<Alert> alerts(LimitedPartner operator, String kind) {
        return operator.requests.stream()
                .map(request -> Json.read(
                        Json.read(request.body(), JsonNode.class).get("data").toString(), Alert.class))
                .filter(alert -> alert.kind().equals(kind))
                .toList();
    }
}
