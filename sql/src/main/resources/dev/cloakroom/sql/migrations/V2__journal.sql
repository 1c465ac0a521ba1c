CREATE TABLE event (
    day         date NOT NULL,
    -- The transaction that wrote it, by which a follower knows what it has not yet seen. The two make its id.
    place       bigint NOT NULL,
    serial      bigint GENERATED ALWAYS AS IDENTITY,
    time        timestamptz NOT NULL,
    topic       text NOT NULL,
    level       text NOT NULL,
    host        text NOT NULL,
    process     text NOT NULL,
    actor       text,
    message_id  uuid,
    step        text,
    outlet      text,
    code        text,
    text        text NOT NULL,
    duration_ms bigint,
    elapsed_ms  bigint,
    counts      jsonb
) PARTITION BY RANGE (day);
CREATE INDEX event_in_order ON event (place, serial);
CREATE INDEX event_by_message ON event (message_id, place, serial) WHERE message_id IS NOT NULL;

-- The days whose partitions take events.
CREATE TABLE journal_day (
    day date PRIMARY KEY
);

-- A dump that is restored into another cluster meets transaction ids that start anew. The base then steps past the old.
CREATE TABLE journal_era (
    base    bigint NOT NULL,
    cluster bigint NOT NULL
);
INSERT INTO journal_era SELECT 0, system_identifier FROM pg_control_system();

-- Where an event goes now. When no node has made today's partition, the last one that was made takes it. A default
-- partition would do the same, but no other could then be detached without blocking writers.
CREATE VIEW journal_slot AS
SELECT (SELECT coalesce(max(day) FILTER (WHERE day <= CAST(statement_timestamp() AT TIME ZONE 'UTC' AS date)), min(day))
        FROM journal_day) AS day,
       (SELECT base + CAST(CAST(pg_current_xact_id() AS text) AS bigint) FROM journal_era) AS place;

CREATE TABLE follower (
    name   text PRIMARY KEY,
    cursor text NOT NULL
);

-- The journal as applications read and write it. Its columns stay in every later release.
CREATE VIEW log AS
SELECT place || '-' || serial AS id, time, topic, level, host, process, actor, message_id, step, outlet, code, text,
       duration_ms, elapsed_ms, counts,
       CAST(counts -> 'inserted' AS bigint) AS inserted,
       CAST(counts -> 'updated' AS bigint) AS updated,
       CAST(counts -> 'deleted' AS bigint) AS deleted
FROM event;

CREATE FUNCTION add_to_log() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    refusal text;
BEGIN
    NEW.time := coalesce(NEW.time, clock_timestamp());
    NEW.topic := coalesce(nullif(NEW.topic, ''), 'log');
    NEW.level := replace(lower(coalesce(NEW.level, 'info')), 'warning', 'warn');
    NEW.host := coalesce(nullif(NEW.host, ''), host(inet_client_addr()), 'localhost');
    NEW.process := coalesce(nullif(NEW.process, ''), nullif(current_setting('application_name'), ''), session_user);
    NEW.actor := session_user;
    NEW.counts := coalesce(NEW.counts, '{}')
        || jsonb_strip_nulls(jsonb_build_object('inserted', NEW.inserted, 'updated', NEW.updated, 'deleted', NEW.deleted));
    refusal := CASE
        WHEN NEW.text IS NULL OR octet_length(NEW.text) > 32768 THEN 'text is required, and can have 32768 bytes at most'
        WHEN greatest(length(NEW.topic), length(NEW.host), length(NEW.process), length(NEW.step), length(NEW.outlet),
                      length(NEW.code)) > 255 THEN 'topic, host, process, step, outlet and code can have 255 characters at most'
        WHEN NEW.level NOT IN ('trace', 'debug', 'info', 'warn', 'error', 'fatal')
            THEN 'level must be one of: trace, debug, info, warn, error, fatal'
        WHEN NEW.topic IN ('cloakroom.message', 'cloakroom.outlet', 'cloakroom.node', 'cloakroom.trace')
            THEN 'that topic is Cloakroom''s own'
        WHEN NEW.time NOT BETWEEN '1970-01-01Z' AND '9999-01-01Z' THEN 'time must be from 1970 to 9998'
        WHEN jsonb_typeof(NEW.counts) <> 'object' THEN 'counts must be a JSON object'
        WHEN NEW.counts <> '{}' AND (
                SELECT count(*) > 32 OR bool_or(length(key) > 64 OR CAST(value AS text) !~ '^-?\d{1,18}$')
                FROM jsonb_each(NEW.counts))
            THEN 'counts takes up to 32 whole numbers, under names of up to 64 characters'
    END;
    IF refusal IS NOT NULL THEN
        RAISE check_violation USING MESSAGE = 'cloakroom.log refuses the event: ' || refusal;
    END IF;
    INSERT INTO cloakroom.event (day, place, time, topic, level, host, process, actor, message_id, step, outlet, code,
                                 text, duration_ms, elapsed_ms, counts)
    SELECT day, place, NEW.time, NEW.topic, NEW.level, NEW.host, NEW.process, NEW.actor, NEW.message_id, NEW.step,
           NEW.outlet, NEW.code, NEW.text, NEW.duration_ms, NEW.elapsed_ms, nullif(NEW.counts, '{}')
    FROM cloakroom.journal_slot
    RETURNING place || '-' || serial INTO NEW.id;
    RETURN NEW;
END
$$;
CREATE TRIGGER add_to_log INSTEAD OF INSERT ON log FOR EACH ROW EXECUTE FUNCTION add_to_log();
REVOKE ALL ON FUNCTION add_to_log FROM PUBLIC;

-- It opens nothing by itself, and makes INSERT on the view the only right that an application needs.
GRANT USAGE ON SCHEMA cloakroom TO PUBLIC;
