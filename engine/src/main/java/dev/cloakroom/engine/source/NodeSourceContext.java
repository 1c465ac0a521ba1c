package dev.cloakroom.engine.source;

import dev.cloakroom.engine.cluster.ClusterMembership;
import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.spi.source.SourceContext;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The context of one running source. Its tasks run only while this node is the leader. */
final class NodeSourceContext extends BasicPluginContext implements SourceContext {
    private final ClusterMembership membership;
    private final FetchedFiles fetchedFiles;

    /** Each run of a task holds the read lock. */
    private final ReadWriteLock runs = new ReentrantReadWriteLock();

    private volatile boolean isClosed;

    NodeSourceContext(String inbox, Environment environment, ClusterMembership membership, FetchedFiles fetchedFiles) {
        super(inbox, environment);
        this.membership = membership;
        this.fetchedFiles = fetchedFiles;
    }

    @Override
    protected BackgroundTask decorate(BackgroundTask task) {
        return membership.onLeader(() -> {
            runs.readLock().lock();
            try {
                if (!isClosed) {
                    task.run();
                }
            } finally {
                runs.readLock().unlock();
            }
        });
    }

    @Override
    public FetchedFiles fetchedFiles() {
        return fetchedFiles;
    }

    /** Waits for running tasks without a time limit, so that two sources never read one location at the same time. */
    @Override
    public void close() {
        isClosed = true;
        runs.writeLock().lock();
        try {
            super.close();
        } finally {
            runs.writeLock().unlock();
        }
    }
}
