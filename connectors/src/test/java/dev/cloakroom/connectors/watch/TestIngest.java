package dev.cloakroom.connectors.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.source.FetchedPayload;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An inbox in memory. It follows the node's rules for keys and names, and a test can disturb each read. */
public final class TestIngest implements Ingest {
    /** Each committed message as {@code NAME=CONTENT}, oldest first. */
    public final List<String> messages = new CopyOnWriteArrayList<>();

    /** Each payload that was offered, whether or not it was committed. */
    public final List<FetchedPayload> offered = new CopyOnWriteArrayList<>();

    /** The content that each key was used for. */
    public final Map<String, String> keys = new ConcurrentHashMap<>();

    /** The names of the files that were set aside. */
    public final List<String> refused = new CopyOnWriteArrayList<>();

    public volatile Hook beforeRead = payload -> {};
    public volatile Hook afterCommit = payload -> {};

    /** What a test does during a call of {@link #receive}. */
    public interface Hook {
        void run(FetchedPayload payload) throws IOException, PayloadRejectedException;
    }

    @Override
    public void receive(FetchedPayload payload, InputStream bytes) throws PayloadRejectedException {
        offered.add(payload);
        try {
            beforeRead.run(payload);
            String content = new String(bytes.readAllBytes(), UTF_8);
            String earlier = payload.key() == null ? null : keys.putIfAbsent(payload.key(), content);
            if (earlier == null) {
                messages.add((payload.name() == null ? "" : Names.accept(payload.name())) + "=" + content);
            } else if (!earlier.equals(content)) {
                throw new ProblemException(ErrorCode.KEY_REUSED, "The key was used for other content.");
            }
            afterCommit.run(payload);
        } catch (IOException e) {
            throw new ProblemException(ErrorCode.BAD_REQUEST, "The upload broke off.", e);
        }
    }

    @Override
    public void reportRefused(String name, String reason) {
        refused.add(name);
    }

    @Override
    public void forgetKey(String key) {
        keys.remove(key);
    }
}
