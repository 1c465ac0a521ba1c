package dev.cloakroom.server.broker;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.spi.config.ConfigException;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.util.Collection;
import java.util.Map;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientRequestor;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.management.ManagementHelper;
import org.apache.activemq.artemis.api.core.management.ResourceNames;
import org.apache.activemq.artemis.jms.client.ActiveMQSession;

/** Configures an external Artemis, through its management address, never to drop a message on our addresses. */
public final class ExternalBrokerSetup implements QueueAdmin.AddressConfigurer {
    private static final String MANAGEMENT = "activemq.management";
    private static final long TIMEOUT_MILLIS = 15_000;

    /** The broker attributes that must be true, each with its element in broker.xml. A client cannot change them. */
    private static final Map<String, String> DURABILITY = Map.of(
            "persistenceEnabled", "persistence-enabled", "journalSyncTransactional", "journal-sync-transactional");

    /**
     * The address settings that we need. With the defaults, ten rollbacks within ten milliseconds drop a message, or
     * move it to a queue that no route reads.
     */
    private static final JsonNode REQUIRED_SETTINGS = Json.read("""
            { "maxDeliveryAttempts": -1, "redeliveryDelay": 1000, "redeliveryMultiplier": 1.0, "maxRedeliveryDelay": 1000,
              "addressFullMessagePolicy": "PAGE", "pageFullMessagePolicy": "FAIL",
              "expiryDelay": -1, "minExpiryDelay": -1, "maxExpiryDelay": -1, "autoDeleteCreatedQueues": false,
              "defaultLastValueQueue": false, "defaultNonDestructive": false, "defaultRingSize": -1,
              "slowConsumerThreshold": -1 }""", JsonNode.class);

    private final ConnectionFactory broker;

    public ExternalBrokerSetup(ConnectionFactory broker) {
        this.broker = broker;
    }

    @Override
    public void configure(Collection<String> addresses) throws JMSException {
        try (Connection connection = broker.createConnection()) {
            ClientSession session = ((ActiveMQSession) connection.createSession()).getCoreSession();
            connection.start();
            ManagementClient management = new ManagementClient(session, new ClientRequestor(session, MANAGEMENT));
            for (Map.Entry<String, String> setting : DURABILITY.entrySet()) {
                if (management.attribute(setting.getKey()).equals("false")) {
                    throw new ConfigException("The broker cannot keep Cloakroom's guarantees: set " + setting.getValue()
                            + " to true in its broker.xml, and restart it.");
                }
            }
            for (String address : addresses) {
                // Keep the address's other settings, because this call replaces an entry with the same match.
                ObjectNode settings = Json.read(management.call("getAddressSettingsAsJSON", address), ObjectNode.class);
                ObjectNode wanted = settings.deepCopy().setAll((ObjectNode) REQUIRED_SETTINGS);
                if (!wanted.equals(settings)) {
                    management.call("addAddressSettings", address, Json.write(wanted));
                }
            }
        } catch (ActiveMQSecurityException e) {
            throw forbidden();
        } catch (ConfigException | JMSException e) {
            throw e;
        } catch (Exception e) {
            throw new JMSException(e.getMessage(), null, e);
        }
    }

    private static ConfigException forbidden() {
        return new ConfigException(
                "This broker user may not read or change the settings that prevent message loss. Give it "
                        + "manage, send, consume,"
                        + " createAddress and createNonDurableQueue on " + MANAGEMENT
                        + ".#. Or set max-delivery-attempts to -1 yourself, as the manual describes, and set "
                        + "broker.manage to false.");
    }

    private record ManagementClient(ClientSession session, ClientRequestor requestor) {
        String attribute(String name) throws Exception {
            ClientMessage request = session.createMessage(true);
            ManagementHelper.putAttribute(request, ResourceNames.BROKER, name);
            return send(request);
        }

        String call(String operation, Object... arguments) throws Exception {
            ClientMessage request = session.createMessage(true);
            ManagementHelper.putOperationInvocation(request, ResourceNames.BROKER, operation, arguments);
            return send(request);
        }

        /** The request is durable only to make the send blocking, so that a security error is reported. */
        private String send(ClientMessage request) throws Exception {
            ClientMessage send = requestor.request(request, TIMEOUT_MILLIS);
            if (send == null) {
                throw new ActiveMQException("its management address does not respond");
            }
            String result = String.valueOf(ManagementHelper.getResult(send));
            if (!ManagementHelper.hasOperationSucceeded(send)) {
                throw new ActiveMQException("its settings cannot be read or set: " + result);
            }
            return result;
        }
    }
}
