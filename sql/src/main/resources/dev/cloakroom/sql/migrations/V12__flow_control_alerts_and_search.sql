-- Flow control

ALTER TABLE delivery
    -- 'waiting' while it has no placeholder because its outlet holds it back, and 'released' from then until its attempt begins.
    ADD COLUMN dispatch      text,
    ADD COLUMN waiting_since timestamptz,
    -- The transaction that created it without a placeholder. It is not released until that has left the transaction log.
    ADD COLUMN created_by    text,
    -- At an outlet with orderBy: a hash of its key, and its position. It has `waits` until it is the key's turn.
    ADD COLUMN order_key     uuid,
    ADD COLUMN order_place   bigint,
    ADD COLUMN redirected_to text,
    ADD COLUMN answer        text,
    -- A copy of its message's inbox, for the console's totals.
    ADD COLUMN inbox         text,
    DROP CONSTRAINT waits_in_a_line,
    ADD CONSTRAINT waits_in_order CHECK (NOT waits OR line IS NOT NULL OR order_key IS NOT NULL) NOT VALID;
UPDATE delivery d SET inbox = m.inbox FROM message m WHERE m.id = d.message AND d.state IN ('pending', 'suspended');
CREATE SEQUENCE delivery_order;

DROP INDEX delivery_unsettled;
CREATE INDEX delivery_unsettled ON delivery (outlet, state, created_at) WHERE state IN ('pending', 'suspended');
CREATE INDEX delivery_by_dispatch ON delivery (outlet, dispatch, waiting_since, id) WHERE state = 'pending' AND dispatch IS NOT NULL;
CREATE INDEX delivery_failing ON delivery (outlet, failing_since) WHERE state = 'pending' AND failing_since IS NOT NULL;
CREATE INDEX delivery_by_key ON delivery (outlet, order_key, waits, order_place)
    WHERE order_key IS NOT NULL AND state IN ('pending', 'suspended');

CREATE OR REPLACE VIEW visible_delivery AS
SELECT id, message, outlet, attempts, retries, next_attempt_at, error_code, error_category, error_description,
       changed_at, line, place,
       CASE WHEN state = 'delivered' AND EXISTS (SELECT FROM transaction_log t WHERE t.id = delivered_by)
            THEN 'pending' ELSE state END AS state,
       order_key, redirected_to, answer
FROM delivery;

-- The keys whose next delivery may be able to start. Transactions only add rows, so they never wait for each other.
CREATE TABLE order_check (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    outlet    text NOT NULL,
    order_key uuid NOT NULL
);

CREATE TABLE outlet_flow (
    outlet        text PRIMARY KEY,
    -- The end of the delay that the destination has requested.
    retry_after   timestamptz,
    -- The failures since the last success, and the state of the circuit breaker.
    outage        jsonb,
    -- When the reserved bytes will have been sent, at the outlet's rate.
    bytes_until   timestamptz,
    -- What the outlet waits for, as users see it.
    waiting_for   text,
    waiting_until timestamptz,
    reported_at   timestamptz
);

-- One row for each recent attempt at an outlet that limits its deliveries.
CREATE TABLE rate_permit (
    outlet     text NOT NULL,
    delivery   uuid NOT NULL,
    attempt    integer NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX rate_permit_by_outlet ON rate_permit (outlet, expires_at);

CREATE VIEW delivery_wait AS
SELECT d.id, d.outlet, d.inbox, d.created_at, d.state, f.waiting_until,
       CASE WHEN d.state <> 'pending' OR d.deadline IS NOT NULL THEN NULL
            WHEN d.waits THEN 'order'
            WHEN p.outlet IS NOT NULL THEN 'pause'
            WHEN d.dispatch = 'waiting' OR (f.waiting_for = 'outlet' AND d.failures > 0)
                 OR (f.waiting_for = 'window' AND d.next_attempt_at >= f.reported_at AND d.next_attempt_at < f.waiting_until) THEN f.waiting_for END AS waiting_for
FROM delivery d LEFT JOIN outlet_flow f USING (outlet) LEFT JOIN pause p USING (outlet);

ALTER TABLE flow ADD COLUMN inbox text NOT NULL DEFAULT '', DROP CONSTRAINT flow_pkey, ADD PRIMARY KEY (minute, is_in, name, inbox);

-- Alerts

-- The alerts that are firing.
CREATE TABLE alert (
    kind    text NOT NULL,
    subject text NOT NULL,
    text    text NOT NULL,
    count   bigint NOT NULL,
    url     text NOT NULL,
    since   timestamptz NOT NULL,
    PRIMARY KEY (kind, subject)
);

-- The events that a receiver has not accepted yet.
CREATE TABLE alert_outbox (
    position   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id         uuid NOT NULL,
    receiver   text NOT NULL,
    kind       text NOT NULL,
    subject    text NOT NULL,
    alert      jsonb NOT NULL,
    created_at timestamptz NOT NULL,
    failures   integer NOT NULL DEFAULT 0
);
CREATE INDEX alert_outbox_in_order ON alert_outbox (receiver, kind, subject, position);

CREATE TABLE expectation (
    inbox           text NOT NULL,
    name            text NOT NULL,
    -- When it was first configured. No earlier deadline counts.
    since           timestamptz NOT NULL,
    last_arrived_at timestamptz,
    last_message    uuid,
    PRIMARY KEY (inbox, name)
);

-- Matching messages that have not been merged into `expectation`. Uploads only add rows, so they never wait for each other.
CREATE TABLE expected_arrival (
    inbox      text NOT NULL,
    name       text NOT NULL,
    arrived_at timestamptz NOT NULL,
    message    uuid NOT NULL
);

-- The fetched files that were refused recently.
CREATE TABLE refusal (
    id      uuid PRIMARY KEY,
    inbox   text NOT NULL,
    name    text NOT NULL,
    reason  text NOT NULL,
    seen_at timestamptz NOT NULL
);

CREATE TABLE lost_node (
    name    text PRIMARY KEY,
    lost_at timestamptz NOT NULL
);

-- The certificates that each node uses, by what they are for.
CREATE TABLE node_certificate (
    node    text PRIMARY KEY,
    expiry  jsonb NOT NULL,
    seen_at timestamptz NOT NULL
);

-- Search

ALTER TABLE message ADD COLUMN parent uuid, ADD COLUMN tracestate text;
CREATE INDEX message_by_parent ON message (parent, received_at, id) WHERE parent IS NOT NULL;
ALTER TABLE event ADD COLUMN answer text;

-- Each property has two terms: a hash of KEY=VALUE, and one of =VALUE. Unlike an index on the properties themselves, this
-- returns the newest matches first, however common the value is.
CREATE TABLE message_term (
    term        bigint NOT NULL,
    received_at timestamptz NOT NULL,
    message     uuid NOT NULL
);

CREATE FUNCTION search_term(text) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT CAST(CAST('x' || left(encode(sha256(convert_to($1, 'UTF8')), 'hex'), 16) AS bit(64)) AS bigint)
$$;

CREATE FUNCTION search_terms(jsonb) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT DISTINCT cloakroom.search_term(term) FROM jsonb_each_text($1), unnest(ARRAY[key || '=' || value, '=' || value]) term
$$;

INSERT INTO message_term SELECT term, received_at, id FROM message, search_terms(properties) term WHERE properties <> '{}';
ALTER TABLE message_term ADD PRIMARY KEY (term, received_at, message);

CREATE FUNCTION update_search_terms() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN
        DELETE FROM cloakroom.message_term
        WHERE term = ANY (ARRAY(SELECT cloakroom.search_terms(OLD.properties))) AND received_at = OLD.received_at AND message = OLD.id;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO cloakroom.message_term SELECT term, NEW.received_at, NEW.id FROM cloakroom.search_terms(NEW.properties) term;
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER add_search_terms AFTER INSERT ON message
    FOR EACH ROW WHEN (NEW.properties <> '{}') EXECUTE FUNCTION update_search_terms();
CREATE TRIGGER change_search_terms AFTER UPDATE OF properties, received_at ON message
    FOR EACH ROW EXECUTE FUNCTION update_search_terms();
CREATE TRIGGER delete_search_terms AFTER DELETE ON message
    FOR EACH ROW WHEN (OLD.properties <> '{}') EXECUTE FUNCTION update_search_terms();
