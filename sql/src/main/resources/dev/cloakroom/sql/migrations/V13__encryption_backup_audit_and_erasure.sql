-- Encryption

-- The id and the fingerprint of the key that encrypts it. Null for a plain payload.
ALTER TABLE payload ADD COLUMN encryption_key text;

-- An encrypted payload is a sequence of parts, and each checkpoint of its upload ends one. The first part has no row.
CREATE TABLE encrypted_part (
    payload         uuid NOT NULL REFERENCES payload ON DELETE CASCADE,
    -- Where the part starts in the plaintext, and in the stored bytes.
    position        bigint NOT NULL,
    stored_position bigint NOT NULL,
    PRIMARY KEY (payload, position)
);

-- Backup and restore

-- The backups that are running. Each keeps payloads from being deleted or handed over.
CREATE TABLE backup (
    id           uuid PRIMARY KEY,
    -- The highest payload id in its snapshot. Null until that is known, and then it holds every payload.
    last_payload uuid,
    expires_at   timestamptz NOT NULL,
    -- The token or person that began it. Nobody else can read it.
    actor        text
);

ALTER TABLE catalog
    -- 'copying' while a restore writes the payloads, and 'copied' until a node has published the placeholders.
    ADD COLUMN restore_state   text CONSTRAINT known_restore_state CHECK (restore_state IN ('copying', 'copied')),
    -- Set by a restore. The catalog then works only with a broker that has this identity, or none.
    ADD COLUMN broker_identity uuid;

-- The stores of the installations that this catalog was restored from.
CREATE TABLE former_store (
    identity text PRIMARY KEY
);

-- Single sign-on. A session that began with a token's secret has none of these.

ALTER TABLE console_session
    ADD COLUMN secret_digest text,
    ADD COLUMN issuer        text,
    ADD COLUMN person        text,
    ADD COLUMN groups        text[];

-- Audit

-- Audit events have a partition of their own, with the fixed partition key 1900-01-01. So every reader of the journal sees them,
-- and they are not dropped with the daily partitions.
CREATE TABLE audit_event PARTITION OF event FOR VALUES FROM ('1900-01-01') TO ('1900-01-02');
CREATE INDEX audit_event_by_time ON audit_event (time, serial);
CREATE INDEX audit_event_refusals ON audit_event (time) WHERE step IN ('login-failed', 'denied');

CREATE FUNCTION refuse_audit_topic() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NEW.topic = 'cloakroom.audit' THEN
        RAISE check_violation USING MESSAGE = 'cloakroom.log refuses the event: that topic is Cloakroom''s own';
    END IF;
    RETURN NEW;
END
$$;
-- Triggers fire in the order of their names, so this one comes before add_to_log.
CREATE TRIGGER a_refuse_audit_topic INSTEAD OF INSERT ON log FOR EACH ROW EXECUTE FUNCTION refuse_audit_topic();
