package dev.cloakroom.staging.s3;

import dev.cloakroom.staging.Background;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;

/** Runs small requests side by side, since they mostly wait. */
final class ParallelRequests {
    private static final int AT_ONCE = 8;

    private ParallelRequests() {}

    /** Returns or throws only when no request is still running. */
    static <T> void forEach(List<T> items, IOConsumer<T> request) throws IOException {
        List<Background> lanes = Stream.generate(Background::new).limit(AT_ONCE).toList();
        try {
            for (int i = 0; i < items.size(); i++) {
                T item = items.get(i);
                lanes.get(i % AT_ONCE).start(() -> request.accept(item));
            }
            IOConsumer.forEach(lanes, Background::await);
        } finally {
            lanes.forEach(Background::close);
        }
    }
}
