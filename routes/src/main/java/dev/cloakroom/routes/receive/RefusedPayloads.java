package dev.cloakroom.routes.receive;

import dev.cloakroom.spi.source.FetchedPayload;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Remembers the latest payloads that inboxes have refused and that have stayed at their sources, so that they are not read and journalled
 * again at each poll. A reload or a restart makes an inbox try them again.
 */
final class RefusedPayloads {

    private static final int MAX_SIZE = 1_000;

    private final Map<String, Refusal> byIdentity = new LinkedHashMap<>();

    private record Refusal(Inbox inbox, String reason) {}

    /** Returns why the inbox, with its current settings, has refused the payload. */
    @SuppressWarnings("ReferenceEquality") // Each reload makes a new object, and that is when to try again.
    synchronized Optional<String> reasonFor(Inbox inbox, FetchedPayload payload) {
        return Optional.ofNullable(byIdentity.get(keyOf(inbox, payload)))
                .filter(refusal -> refusal.inbox() == inbox)
                .map(Refusal::reason);
    }

    /** Ignores a payload with a key, because its identity can stay the same while its bytes change. */
    synchronized void add(Inbox inbox, FetchedPayload payload, String reason) {
        if (payload.key() == null) {
            byIdentity.put(keyOf(inbox, payload), new Refusal(inbox, reason));
        }
        if (byIdentity.size() > MAX_SIZE) {
            byIdentity.remove(byIdentity.keySet().iterator().next());
        }
    }

    private static String keyOf(Inbox inbox, FetchedPayload payload) {
        return inbox.name() + "\n" + payload.identity();
    }
}
