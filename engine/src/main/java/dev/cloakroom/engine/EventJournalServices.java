package dev.cloakroom.engine;

import dev.cloakroom.engine.cluster.ClusterMembership;
import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.settings.JournalSettings;
import dev.cloakroom.journal.AuditStore;
import dev.cloakroom.journal.Cursor;
import dev.cloakroom.journal.EventSink;
import dev.cloakroom.journal.JournalExporter;
import dev.cloakroom.journal.JournalReader;
import dev.cloakroom.journal.JournalRetention;
import dev.cloakroom.journal.LogFileSink;
import dev.cloakroom.journal.RedisSink;
import dev.cloakroom.journal.Tracer;
import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.journal.audit.AuditLog;
import dev.cloakroom.routes.task.Scheduler;
import dev.cloakroom.routes.task.TaskGroup;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.xa.ConnectionPools;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import org.jdbi.v3.core.Jdbi;

/** Starts the journal's maintenance and exporters. They use their own connections, so they cannot slow a delivery. */
public record EventJournalServices(
        EventDao events,
        JournalReader reader,
        Tracer tracer,
        AuditLog audit,
        AccessRecorder access,
        AuditStore auditStore) {
    private static final Duration POLL = Duration.ofMillis(100);

    static EventJournalServices start(
            JournalSettings settings,
            ConnectionPools database,
            String node,
            ClusterMembership membership,
            Clock clock,
            Scheduler scheduler,
            ShutdownStack shutdown)
            throws SQLException {
        // One connection for each background task below that needs one.
        Jdbi background = JdbiFactory.create(database.autoCommit(5));
        JournalRetention retention = new JournalRetention(background, settings.retain(), clock);
        retention.prepare();
        Jdbi readers = JdbiFactory.create(database.autoCommit(3));
        JournalReader reader = new JournalReader(readers);
        EventDao events = new EventDao(JdbiFactory.create(database.autoCommit(4)), node);
        AuditLog audit = new AuditLog(events, node, clock);
        AccessRecorder access = new AccessRecorder(audit, clock);
        shutdown.add(access::flush);
        Tracer tracer = new Tracer(new EventDao(background, node), clock, System::nanoTime);
        EventSink redis = settings.redis() == null ? null : shutdown.add(new RedisSink(settings.redis()));

        TaskGroup tasks = shutdown.add(scheduler.newGroup());
        tasks.every(Duration.ofSeconds(10), "the journal's partitions", membership.onLeader(retention::maintain));
        tasks.every(POLL, "tracing", tracer::flush);
        tasks.every(Duration.ofSeconds(1), "audit of logins", access::flush);
        tasks.every(
                Duration.ofMinutes(10),
                "expiry of audit events",
                membership.onLeader(() -> new AuditStore(background)
                        .expire(clock.instant().minus(settings.retainAudit()), AuditStore.MAX_REFUSALS)));
        if (settings.files() != null) {
            LogFileSink files = new LogFileSink(settings.files(), clock);
            tasks.every(
                    POLL,
                    "log files",
                    membership.onLeader(new JournalExporter("files", files, Cursor.START, background)::catchUp));
            tasks.every(
                    Duration.ofSeconds(1), "the backlog of log files", membership.onLeader(files::requireNoBacklog));
        }
        if (redis != null) {
            tasks.every(
                    POLL,
                    "Redis",
                    membership.onLeader(new JournalExporter("redis", redis, reader.end(), background)::catchUp));
        }
        return new EventJournalServices(events, reader, tracer, audit, access, new AuditStore(readers));
    }
}
