package dev.cloakroom.routes.jms;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.delivery.DispatchMessage;
import java.util.regex.Pattern;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.reader.TextMessageUtil;

/** Parses and validates the messages that nodes publish for each other. */
public final class InternalMessageParser {
    private static final Pattern TRANSACTION_ID = Pattern.compile("(-?\\p{XDigit}{1,16}:){4}-?\\p{XDigit}{1,16}");

    private InternalMessageParser() {}

    /** Rejects a placeholder for another outlet, since this outlet would deliver it to the wrong destination. */
    public static DispatchMessage placeholder(ClientMessage message, String outlet) {
        DispatchMessage dispatch = json(message, DispatchMessage.class);
        require(
                dispatch.attemptId() != null
                        && AttemptId.parse(dispatch.attemptId().toString()).isPresent(),
                "It does not name an attempt of a delivery");
        require(outlet.equals(dispatch.outlet()), "It is not for this outlet");
        return dispatch;
    }

    public static Notification notification(ClientMessage message) {
        Notification notification = json(message, Notification.class);
        Notification.Data data = notification.data();
        require(
                notification.type() != null
                        && data != null
                        && data.messageId() != null
                        && data.deliveryId() != null
                        && data.outlet() != null
                        && data.outlet().chars().noneMatch(Character::isISOControl),
                "It does not name a delivery");
        return notification;
    }

    private static <T> T json(ClientMessage message, Class<T> type) {
        require(message.getType() == Message.TEXT_TYPE, "It is not a text message");
        require(
                TRANSACTION_ID
                        .matcher(String.valueOf(message.getObjectProperty(Publisher.TRANSACTION_PROPERTY)))
                        .matches(),
                "It was not published by a Cloakroom node");
        return Json.read(String.valueOf(TextMessageUtil.readBodyText(message.getReadOnlyBodyBuffer())), type);
    }

    private static void require(boolean condition, String reason) {
        if (!condition) {
            throw new InvalidMessageException(reason);
        }
    }
}
