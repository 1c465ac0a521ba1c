package dev.cloakroom.server.http;

import dev.cloakroom.server.access.Caller;
import io.javalin.security.RouteRole;
import java.util.Locale;

/** The permission that a route requires. The route's handler then checks the specific inbox, outlet or message. */
enum RequiredPermission implements RouteRole {
    NOTHING,
    /** Any valid token. {@link AuthFilter} has already checked it. */
    TOKEN,
    SEND,
    SEND_OR_ADMIN,
    SEND_OR_READ,
    SEND_OR_RECEIVE,
    SEND_OR_RECEIVE_OR_READ,
    RECEIVE,
    CONSUME,
    LOG,
    READ,
    OPERATE,
    ADMIN;

    void require(Caller caller) {
        boolean isMet = switch (this) {
            case NOTHING, TOKEN -> true;
            case SEND, SEND_OR_ADMIN -> caller.mayAny(Caller.SEND);
            case SEND_OR_READ -> caller.mayAny(Caller.SEND) || caller.may(Caller.READ);
            case SEND_OR_RECEIVE -> caller.mayAny(Caller.SEND) || caller.mayAny(Caller.RECEIVE);
            case SEND_OR_RECEIVE_OR_READ ->
                caller.mayAny(Caller.SEND) || caller.mayAny(Caller.RECEIVE) || caller.may(Caller.READ);
            case RECEIVE -> caller.mayAny(Caller.RECEIVE);
            case CONSUME -> caller.mayAny(Caller.CONSUME);
            case LOG -> caller.may(Caller.LOG);
            case READ -> caller.may(Caller.READ);
            case OPERATE -> caller.may(Caller.OPERATE);
            case ADMIN -> caller.may(Caller.ADMIN);
        };
        if (!isMet) {
            throw caller.forbidden(name().toLowerCase(Locale.ROOT)
                    .replace('_', ' ')
                    .replace("send", "send:INBOX (for its own)")
                    .replace("receive", "receive:INBOX")
                    .replace("consume", "consume:OUTLET"));
        }
    }
}
