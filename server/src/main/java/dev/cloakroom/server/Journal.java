package dev.cloakroom.server;

import dev.cloakroom.journal.Cursor;
import dev.cloakroom.journal.Follower;
import dev.cloakroom.journal.LogFiles;
import dev.cloakroom.journal.Pages;
import dev.cloakroom.journal.RedisChannels;
import dev.cloakroom.journal.Retention;
import dev.cloakroom.journal.Sink;
import dev.cloakroom.journal.Trace;
import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.notifier.TaskMonitor;
import dev.cloakroom.server.config.JournalSettings;
import dev.cloakroom.sql.Events;
import dev.cloakroom.sql.Sql;
import dev.cloakroom.xa.Database;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import org.jdbi.v3.core.Jdbi;

/** Starts the journal's maintenance and exporters. They use their own connections, so they cannot slow a delivery. */
record Journal(Events events, Pages pages, Trace trace) {
    private static final Duration POLL = Duration.ofMillis(100);

    static Journal start(
            JournalSettings settings,
            Database database,
            String node,
            Membership membership,
            Clock clock,
            TaskMonitor tasks,
            Parts shutdown)
            throws SQLException {
        // One connection for each background task below that needs one.
        Jdbi background = Sql.on(database.plain(4));
        Retention retention = new Retention(background, settings.retain(), clock);
        retention.prepare();
        Pages pages = new Pages(Sql.on(database.plain(3)));
        Trace trace = new Trace(new Events(background, node));
        Sink redis = settings.redis() == null ? null : shutdown.add(new RedisChannels(settings.redis()));

        Sweepers scheduler = shutdown.add(new Sweepers(tasks));
        scheduler.every(Duration.ofSeconds(10), "the journal's partitions", membership.once(retention::tend));
        scheduler.every(POLL, "tracing", trace::flush);
        if (settings.files() != null) {
            LogFiles files = new LogFiles(settings.files(), clock);
            scheduler.every(
                    POLL,
                    "log files",
                    membership.once(new Follower("files", files, Cursor.START, background)::catchUp));
            scheduler.every(
                    Duration.ofSeconds(1), "the backlog of log files", membership.once(files::requireNoBacklog));
        }
        if (redis != null) {
            scheduler.every(
                    POLL, "Redis", membership.once(new Follower("redis", redis, pages.end(), background)::catchUp));
        }
        return new Journal(new Events(Sql.on(database.plain(4)), node), pages, trace);
    }
}
