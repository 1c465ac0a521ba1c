package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.Envelope;
import dev.cloakroom.sql.Terms;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Turns what a Camel consumer has brought into a message of its inbox. */
record FeedReceiver(Supplier<Feed> feed, SourceReceiver receiver) {
    /** As {@link SourceReceiver#receive}. */
    void receive(String identity, @Nullable String name, @Nullable Long length, @Nullable String type, InputStream body)
            throws FileRefusedException {
        Inbox inbox = feed.get().inbox();
        try {
            Envelope envelope = inbox.envelope(
                    name == null ? null : Names.accept(name),
                    null,
                    type != null && type.matches("[!-~][ -~]*") ? type : null,
                    Map.of());
            receiver.receive(
                    inbox,
                    identity,
                    Terms.plain(null, length),
                    new Upload(envelope, length == null ? body : ofLength(body, length)));
        } catch (ProblemException e) {
            SourceReceiver.refuseIfPermanent(e);
            throw e;
        }
    }

    /** To some libraries a broken connection is the end of a file, which its source would then delete. */
    private static InputStream ofLength(InputStream body, long length) {
        return new ProxyInputStream(body) {
            private long size;

            @Override
            protected void afterRead(int count) throws IOException {
                size += Math.max(count, 0);
                if (size > length || (count < 0 && size < length)) {
                    throw new IOException("It was listed with " + length + " bytes, and " + size + " came");
                }
            }
        };
    }
}
