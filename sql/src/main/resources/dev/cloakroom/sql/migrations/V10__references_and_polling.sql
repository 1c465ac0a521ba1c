-- One row for each message on an application's own broker that refers to a payload. The payload's message is held while
-- any of its references is sending, sent, received or releasing.
CREATE TABLE reference (
    id              uuid PRIMARY KEY,
    -- Deferred, because the first reference is inserted before its message, in the same transaction.
    message         uuid NOT NULL REFERENCES message ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    state           text NOT NULL,
    destination     text NOT NULL,
    -- The token that added it.
    token           text,
    -- Whether it has an unknown number of receivers, so that only its lifetime ends it.
    is_shared       boolean NOT NULL,
    -- Whether the broker may drop the message without a trace.
    may_be_dropped  boolean NOT NULL,
    lifetime_millis bigint,
    -- Identifies the latest receipt of the message, so that a late call by an earlier receiver has no effect.
    receipt         uuid,
    -- The client transaction that decides whether the message was sent or, after a receipt, consumed.
    transaction     uuid,
    delay_millis    bigint,
    created_at      timestamptz NOT NULL,
    changed_at      timestamptz NOT NULL,
    expires_at      timestamptz,
    CONSTRAINT known_state CHECK (
        state IN ('sending', 'sent', 'received', 'releasing', 'released', 'cancelled', 'expired', 'terminated')),
    CONSTRAINT shared_has_lifetime CHECK (NOT is_shared OR lifetime_millis IS NOT NULL),
    CONSTRAINT unfinished_never_expires CHECK (expires_at IS NULL OR state IN ('sent', 'releasing'))
);
CREATE INDEX reference_by_message ON reference (message);
CREATE INDEX reference_by_transaction ON reference (transaction) WHERE transaction IS NOT NULL;
CREATE INDEX reference_expiring ON reference (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX reference_open ON reference (state, id) WHERE state IN ('sending', 'sent', 'received', 'releasing');

-- A message whose references were consumed is delivered. Existing rows need no check, because this only allows more.
ALTER TABLE message DROP CONSTRAINT known_own_state,
    ADD CONSTRAINT known_own_state CHECK (own_state IN ('held', 'suspended', 'terminated', 'delivered')) NOT VALID;

-- The attempt whose placeholder was handed out over HTTP, and the ackTimeout that its caller asked for.
ALTER TABLE delivery
    ADD COLUMN polled_attempt    integer,
    ADD COLUMN polled_ack_millis bigint;
