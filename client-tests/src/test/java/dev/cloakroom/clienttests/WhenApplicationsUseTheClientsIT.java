package dev.cloakroom.clienttests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Selection;
import dev.cloakroom.junit.CloakroomExtension;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.protocol.Transaction;
import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The libraries for applications. Their cases share one node, which each case must leave empty. */
class WhenApplicationsUseTheClientsIT {
    @RegisterExtension
    static final CloakroomExtension NODE = new CloakroomExtension("""
            inboxes:
              jms: { publish: false, sha256: false }
              other: { publish: false }
              work: {}
            outlets:
              workers: { type: queue, queue: false, retry: { delay: 100ms, attempts: 3 } }
            tokens:
              admin: { secrets: [admin-0123456789abcdef], allow: [admin] }
              producer: { secrets: [producer-0123456789abcdef], allow: ["send:jms", "send:work"] }
              consumer: { secrets: [consumer-0123456789abcdef], allow: ["receive:jms", "consume:workers"] }
              stranger: { secrets: ["${STRANGER}"], allow: ["send:other", "receive:other"] }
            """).withEnvironment("STRANGER", secret("stranger"));

    static {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
        Awaitility.setDefaultPollDelay(Duration.ZERO);
        Awaitility.setDefaultPollInterval(Duration.ofMillis(25));
    }

    static String secret(String token) {
        return token + "-0123456789abcdef";
    }

    static Cloakroom as(String token) {
        return NODE.client().withToken(secret(token));
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    /** Fails the case if it leaves a payload, and removes what it left so that the next case does not fail too. */
    static void awaitNothingStaged() throws IOException {
        Cloakroom admin = as("admin");
        try {
            await().atMost(Duration.ofSeconds(Long.getLong("cleanup", 60))).untilAsserted(() -> {
                assertThat(admin.references().list(false)).isEmpty();
                assertThat(admin.unsettledTransactions()).isEmpty();
                assertThat(admin.status().stores().values()).containsOnly(new Status.Holdings(0, 0, 0));
            });
        } finally {
            terminateLeftovers();
            admin.terminateAll(Selection.all());
        }
    }

    static void terminateLeftovers() throws IOException {
        Cloakroom admin = as("admin");
        for (Transaction transaction : admin.unsettledTransactions()) {
            admin.rollback(transaction.id());
        }
        for (Reference reference : admin.references().list(false)) {
            admin.references().terminate(reference.id(), reference.confirmation());
        }
    }

    @AfterEach
    void nothingStaysStaged() throws IOException {
        awaitNothingStaged();
    }

    @Nested
    class OnArtemis {
        @Nested
        class Messages extends MessageCases {
            Messages() {
                super(Provider.ARTEMIS);
            }
        }

        @Nested
        class Deletion extends DeletionCases {
            Deletion() {
                super(Provider.ARTEMIS);
            }
        }

        @Nested
        class Outages extends OutageCases {
            Outages() {
                super(Provider.ARTEMIS);
            }
        }

        @Nested
        class UnderXa extends XaCases {
            UnderXa() {
                super(Provider.ARTEMIS);
            }
        }

        @Nested
        class Frameworks extends FrameworkCases {
            Frameworks() {
                super(Provider.ARTEMIS);
            }
        }

        @Nested
        class Kills extends KillCases {
            Kills() {
                super(Provider.ARTEMIS);
            }
        }
    }

    @Nested
    @Tag("long")
    class OnActiveMqClassic {
        @Nested
        class Messages extends MessageCases {
            Messages() {
                super(Provider.CLASSIC);
            }
        }

        @Nested
        class Deletion extends DeletionCases {
            Deletion() {
                super(Provider.CLASSIC);
            }
        }

        @Nested
        class Outages extends OutageCases {
            Outages() {
                super(Provider.CLASSIC);
            }
        }

        @Nested
        class UnderXa extends XaCases {
            UnderXa() {
                super(Provider.CLASSIC);
            }
        }

        @Nested
        class Frameworks extends FrameworkCases {
            Frameworks() {
                super(Provider.CLASSIC);
            }
        }

        @Nested
        class Kills extends KillCases {
            Kills() {
                super(Provider.CLASSIC);
            }
        }
    }

    @Nested
    class InSpringBoot extends SpringBootCases {}

    @Nested
    class InCamel extends CamelComponentCases {}

    @Nested
    class OverHttp extends PollingCases {}
}
