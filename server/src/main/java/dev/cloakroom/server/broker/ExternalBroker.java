package dev.cloakroom.server.broker;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.server.config.ConfigException;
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

/** Makes somebody else's Artemis keep every message on our addresses, through its management address. */
public final class ExternalBroker implements Queues.Keeper {
    private static final String MANAGEMENT = "activemq.management";
    private static final long PATIENCE_MILLIS = 15_000;

    /** The broker's attributes, each with its element in broker.xml. No client can change them. */
    private static final Map<String, String> DURABILITY = Map.of(
            "persistenceEnabled", "persistence-enabled", "journalSyncTransactional", "journal-sync-transactional");

    /** Left alone, ten rollbacks in as many milliseconds drop a message, or move it where no route looks. */
    private static final JsonNode KEEPING = Json.read("""
            { "maxDeliveryAttempts": -1, "redeliveryDelay": 1000, "redeliveryMultiplier": 1.0, "maxRedeliveryDelay": 1000,
              "addressFullMessagePolicy": "PAGE", "pageFullMessagePolicy": "FAIL",
              "expiryDelay": -1, "minExpiryDelay": -1, "maxExpiryDelay": -1, "autoDeleteCreatedQueues": false,
              "defaultLastValueQueue": false, "defaultNonDestructive": false, "defaultRingSize": -1,
              "slowConsumerThreshold": -1 }""", JsonNode.class);

    private final ConnectionFactory broker;

    public ExternalBroker(ConnectionFactory broker) {
        this.broker = broker;
    }

    @Override
    public void keep(Collection<String> addresses) throws JMSException {
        try (Connection connection = broker.createConnection()) {
            ClientSession session = ((ActiveMQSession) connection.createSession()).getCoreSession();
            connection.start();
            Console console = new Console(session, new ClientRequestor(session, MANAGEMENT));
            for (Map.Entry<String, String> setting : DURABILITY.entrySet()) {
                if (console.attribute(setting.getKey()).equals("false")) {
                    throw new ConfigException("The broker cannot keep Cloakroom's guarantees: set " + setting.getValue()
                            + " to true in its broker.xml, and restart it.");
                }
            }
            for (String address : addresses) {
                // Whatever else holds for the address stays, since this replaces a setting with the same match.
                ObjectNode settings = Json.read(console.call("getAddressSettingsAsJSON", address), ObjectNode.class);
                ObjectNode wanted = settings.deepCopy().setAll((ObjectNode) KEEPING);
                if (!wanted.equals(settings)) {
                    console.call("addAddressSettings", address, Json.write(wanted));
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
                "The broker does not let this user check or set what keeps it from dropping messages. Give it manage, send, consume,"
                        + " createAddress and createNonDurableQueue on " + MANAGEMENT
                        + ".#, or set max-delivery-attempts to -1 yourself, as the manual says, and broker.manage to false.");
    }

    private record Console(ClientSession session, ClientRequestor requestor) {
        String attribute(String name) throws Exception {
            ClientMessage question = session.createMessage(true);
            ManagementHelper.putAttribute(question, ResourceNames.BROKER, name);
            return answer(question);
        }

        String call(String operation, Object... arguments) throws Exception {
            ClientMessage question = session.createMessage(true);
            ManagementHelper.putOperationInvocation(question, ResourceNames.BROKER, operation, arguments);
            return answer(question);
        }

        /** The question is durable only so that its sending waits, and so hears of a refusal. */
        private String answer(ClientMessage question) throws Exception {
            ClientMessage answer = requestor.request(question, PATIENCE_MILLIS);
            if (answer == null) {
                throw new ActiveMQException("its management address does not answer");
            }
            String result = String.valueOf(ManagementHelper.getResult(answer));
            if (!ManagementHelper.hasOperationSucceeded(answer)) {
                throw new ActiveMQException("its settings cannot be read or set: " + result);
            }
            return result;
        }
    }
}
