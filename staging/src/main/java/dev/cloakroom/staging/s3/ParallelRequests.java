package dev.cloakroom.staging.s3;

import dev.cloakroom.staging.AsyncIoTask;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;

/** Runs small requests in parallel, since they spend most of their time waiting. */
final class ParallelRequests {
    private static final int MAX_PARALLEL = 8;

    private ParallelRequests() {}

    /** Returns or throws only when no request is still running. */
    static <T> void forEach(List<T> items, IOConsumer<T> request) throws IOException {
        List<AsyncIoTask> workers =
                Stream.generate(AsyncIoTask::new).limit(MAX_PARALLEL).toList();
        try {
            for (int i = 0; i < items.size(); i++) {
                T item = items.get(i);
                workers.get(i % MAX_PARALLEL).start(() -> request.accept(item));
            }
            IOConsumer.forEach(workers, AsyncIoTask::await);
        } finally {
            workers.forEach(AsyncIoTask::close);
        }
    }
}
