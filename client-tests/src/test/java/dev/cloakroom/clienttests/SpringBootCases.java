package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.NODE;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.as;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.awaitNothingStaged;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.bytes;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.secret;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.spring.CloakroomProperties;
import dev.cloakroom.testkit.FaultyProxy;
import jakarta.jms.ConnectionFactory;
import java.net.URI;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The starter, in an application that knows nothing of Cloakroom. */
abstract class SpringBootCases {
    @EnableAutoConfiguration
    static class Application {
        final BlockingQueue<byte[]> received = new LinkedBlockingQueue<>();

        @JmsListener(destination = "boot")
        void receive(byte[] body) {
            received.add(body);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "spring.jms.cache.enabled=true, org.springframework.jms.connection.CachingConnectionFactory",
        "spring.jms.cache.enabled=false, org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory",
        "spring.artemis.pool.enabled=true, org.messaginghub.pooled.jms.JmsPoolConnectionFactory"
    })
    void eachKindOfConnectionFactoryIsWrappedOnceAndKeepsItsType(String setting, Class<?> type) throws Exception {
        try (ConfigurableApplicationContext spring =
                start(NODE.url(), setting, "cloakroom.jms.threshold=2KB", "cloakroom.jms.delete-delay=0s")) {
            int size = 3_000 + setting.length();

            spring.getBean(JmsTemplate.class).convertAndSend("boot", bytes(size));

            assertThat(spring.getBean(Application.class).received.poll(1, TimeUnit.MINUTES))
                    .isEqualTo(bytes(size));
            assertThat(spring.getBean(ConnectionFactory.class)).isInstanceOf(type);
            assertThat(spring.getBean(Cloakroom.class)
                            .messages(Query.all().inbox("jms"))
                            .items())
                    .filteredOn(message -> message.size() == size)
                    .hasSize(1);
            awaitNothingStaged();
        }
    }

    /** What a JTA starter provides. */
    static class Jta {
        @Bean
        JtaTransactionManager transactionManager() {
            return new JtaTransactionManager(Narayana.manager());
        }

        @Bean
        XAConnectionFactoryWrapper xaWrapper() {
            return Narayana::opaquePool;
        }
    }

    @Test
    void underJtaThePayloadFollowsTheTransaction() throws Exception {
        try (ConfigurableApplicationContext spring =
                start(NODE.url(), "spring.main.sources=" + Jta.class.getName(), "cloakroom.jms.delete-delay=0s")) {
            TransactionTemplate transactions = new TransactionTemplate(spring.getBean(JtaTransactionManager.class));
            for (int size : List.of(300_000, 300_001)) {
                transactions.executeWithoutResult(transaction -> {
                    spring.getBean(JmsTemplate.class).convertAndSend("boot", bytes(size));
                    if (size == 300_000) {
                        transaction.setRollbackOnly();
                    }
                });
            }

            assertThat(spring.getBean(Application.class).received.poll(1, TimeUnit.MINUTES))
                    .isEqualTo(bytes(300_001));
            awaitNothingStaged();
            assertThat(as("admin").messages(Query.all().limit(2)).items())
                    .extracting(message -> message.size() + " " + message.state())
                    .containsExactly("300001 delivered", "300000 terminated");
        }
    }

    @Test
    void theHealthIndicatorFollowsTheNodeAndNoTextHasTheToken() throws Exception {
        try (FaultyProxy node = new FaultyProxy(NODE.url().getPort());
                ConfigurableApplicationContext spring = start(node.url(), "cloakroom.jms.enabled=false")) {
            HealthIndicator indicator = spring.getBean("cloakroomHealthIndicator", HealthIndicator.class);
            assertThat(indicator.health().getStatus()).isEqualTo(Status.UP);

            JmsCases.cut(node);

            assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
            assertThat(indicator.health() + " " + spring.getBean(CloakroomProperties.class))
                    .doesNotContain(secret("admin"));
            assertThat(spring.getBean(CachingConnectionFactory.class).getTargetConnectionFactory())
                    .isExactlyInstanceOf(ActiveMQConnectionFactory.class);
        }
    }

    private static ConfigurableApplicationContext start(URI node, String... properties) {
        return new SpringApplicationBuilder(Application.class)
                .properties(
                        "spring.artemis.mode=native",
                        "spring.artemis.broker-url=tcp://127.0.0.1:" + Provider.ARTEMIS.port(),
                        "spring.main.banner-mode=off",
                        "spring.jms.listener.receive-timeout=100ms",
                        "cloakroom.url=" + node,
                        "cloakroom.token=" + secret("admin"))
                .properties(properties)
                .run();
    }
}
