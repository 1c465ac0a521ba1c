package dev.cloakroom.clienttests;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.EnumMap;
import java.util.Map;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.RedeliveryPolicy;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;

/** A JMS provider. Its broker starts on first use, and moves a message to its dead-letter queue after four deliveries. */
enum Provider {
    ARTEMIS("DLQ") {
        @Override
        void start(int port) throws Exception {
            Configuration settings = new ConfigurationImpl()
                    .addAcceptorConfiguration("tcp", "tcp://127.0.0.1:" + port)
                    .setSecurityEnabled(false)
                    .setPersistenceEnabled(false)
                    .setJMXManagementEnabled(false)
                    .addQueueConfiguration(
                            QueueConfiguration.of(deadLetterQueue).setRoutingType(RoutingType.ANYCAST))
                    .addAddressSetting(
                            "#",
                            new AddressSettings()
                                    .setMaxDeliveryAttempts(4)
                                    .setDeadLetterAddress(SimpleString.of(deadLetterQueue))
                                    .setAutoDeleteQueues(false)
                                    .setAutoDeleteAddresses(false));
            settings.setBrokerInstance(new File("target/artemis"));
            ActiveMQServers.newActiveMQServer(settings).start();
        }

        @Override
        ConnectionFactory factory(int port) {
            return new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port);
        }

        @Override
        XAConnectionFactory xaFactory(int port) {
            return new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port);
        }
    },
    CLASSIC("ActiveMQ.DLQ") {
        @Override
        void start(int port) throws Exception {
            BrokerService broker = new BrokerService();
            broker.setPersistent(false);
            broker.setUseJmx(false);
            broker.setDataDirectory("target/classic");
            broker.addConnector("tcp://127.0.0.1:" + port);
            // Otherwise one case's expired message would meet another case in the dead-letter queue.
            PolicyEntry policy = new PolicyEntry();
            policy.getDeadLetterStrategy().setProcessExpired(false);
            PolicyMap policies = new PolicyMap();
            policies.setDefaultEntry(policy);
            broker.setDestinationPolicy(policies);
            broker.start();
        }

        @Override
        ConnectionFactory factory(int port) {
            var factory = new org.apache.activemq.ActiveMQConnectionFactory("tcp://127.0.0.1:" + port);
            configure(factory.getRedeliveryPolicy());
            return factory;
        }

        @Override
        XAConnectionFactory xaFactory(int port) {
            var factory = new ActiveMQXAConnectionFactory("tcp://127.0.0.1:" + port);
            configure(factory.getRedeliveryPolicy());
            return factory;
        }

        private void configure(RedeliveryPolicy policy) {
            policy.setMaximumRedeliveries(3);
            policy.setInitialRedeliveryDelay(0);
            policy.setRedeliveryDelay(0);
        }
    };

    private static final Map<Provider, Integer> PORTS = new EnumMap<>(Provider.class);

    final String deadLetterQueue;

    Provider(String deadLetterQueue) {
        this.deadLetterQueue = deadLetterQueue;
    }

    abstract void start(int port) throws Exception;

    abstract ConnectionFactory factory(int port);

    abstract XAConnectionFactory xaFactory(int port);

    ConnectionFactory factory() {
        return factory(port());
    }

    synchronized int port() {
        return PORTS.computeIfAbsent(this, first -> {
            try {
                int port;
                try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                    port = free.getLocalPort();
                }
                start(port);
                return port;
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
