-- One row, whose id marks this catalog's branches among those of others on a shared broker or folder.
CREATE TABLE catalog (
    id text NOT NULL
);
INSERT INTO catalog VALUES (left(CAST(gen_random_uuid() AS text), 8));

-- The processes that may decide transactions. Deleting a row fences its process for good.
CREATE TABLE node (
    life          text PRIMARY KEY,
    name          text NOT NULL CONSTRAINT one_life_per_name UNIQUE,
    seniority     bigint GENERATED ALWAYS AS IDENTITY,
    started_at    timestamptz NOT NULL DEFAULT now(),
    seen_at       timestamptz NOT NULL DEFAULT now(),
    -- The identities of its broker and its stores, by their labels.
    sees          jsonb NOT NULL DEFAULT '{}',
    outlets       text[] NOT NULL DEFAULT '{}',
    configuration bigint
);

-- Each version of the inboxes, outlets, rules and tokens that `config apply` has stored.
CREATE TABLE configuration (
    version    bigint PRIMARY KEY,
    applied_at timestamptz NOT NULL,
    applied_by text NOT NULL,
    yaml       text NOT NULL
);

-- Narayana's decisions to commit. A row stands until every branch of its transaction has committed.
CREATE TABLE transaction_log (
    id         text PRIMARY KEY,
    -- The life that made it, or has taken it over from one that is over.
    life       text NOT NULL,
    record     bytea NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now()
);

-- Which place each store's name stood for, so that an empty mount point is not taken for the store.
CREATE TABLE store (
    name     text PRIMARY KEY,
    identity text NOT NULL
);

-- Everything that takes up room in a store. The row comes before the first byte and goes after the last.
CREATE TABLE payload (
    id         uuid PRIMARY KEY,
    store      text NOT NULL,
    state      text NOT NULL,
    size       bigint NOT NULL DEFAULT 0,
    -- What a draft may grow to under a quota, and the token whose quota it counts against.
    reserved   bigint NOT NULL DEFAULT 0,
    token      text,
    -- The life that has a lease on a draft, or last had one.
    owner      text,
    -- For a draft, when that lease ends. For a staged payload, when `keep` runs out.
    expires_at timestamptz,
    CONSTRAINT known_state CHECK (state IN ('draft', 'staged', 'released')),
    CONSTRAINT draft_has_owner_and_expiry CHECK (state <> 'draft' OR (owner IS NOT NULL AND expires_at IS NOT NULL))
);
CREATE INDEX payload_expiring ON payload (state, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX payload_released ON payload (id) WHERE state = 'released';

-- The bytes of the postgres store. A row fills one page, so nothing is compressed or moved out of line.
CREATE TABLE chunk (
    payload  uuid NOT NULL,
    position bigint NOT NULL,
    bytes    bytea NOT NULL,
    PRIMARY KEY (payload, position)
);
ALTER TABLE chunk ALTER COLUMN bytes SET STORAGE PLAIN;

CREATE TABLE message (
    id           uuid PRIMARY KEY,
    inbox        text NOT NULL,
    name         text NOT NULL,
    sender       text,
    size         bigint NOT NULL,
    sha256       text,
    crc32c       text NOT NULL,
    content_type text NOT NULL,
    properties   jsonb NOT NULL,
    batch        uuid NOT NULL,
    received_at  timestamptz NOT NULL,
    traceparent  text,
    -- How long the payload is held after its last delivery. Null is for ever.
    keep_millis  bigint,
    -- The state of a message that has no delivery, and since when, if an operator has changed it.
    own_state    text,
    own_state_at timestamptz,
    -- When its payload was deleted, from which `history` runs.
    emptied_at   timestamptz,
    CONSTRAINT size_not_negative CHECK (size >= 0),
    CONSTRAINT known_own_state CHECK (own_state IN ('held', 'suspended', 'terminated'))
);
CREATE INDEX message_by_time ON message (received_at, id);
CREATE INDEX message_by_name ON message (name);
CREATE INDEX message_by_batch ON message (batch) WHERE batch <> id;
CREATE INDEX message_unowed ON message (own_state, id) WHERE own_state IS NOT NULL;
CREATE INDEX message_emptied ON message (emptied_at) WHERE emptied_at IS NOT NULL;

CREATE TABLE delivery (
    id                uuid PRIMARY KEY,
    message           uuid NOT NULL REFERENCES message ON DELETE CASCADE,
    outlet            text NOT NULL,
    state             text NOT NULL,
    -- Attempts that have ended. A placeholder is good only for the attempt after these.
    attempts          integer NOT NULL DEFAULT 0,
    retries           integer NOT NULL DEFAULT 0,
    -- The failed attempts of this run, and when the first of them ended.
    failures          integer NOT NULL DEFAULT 0,
    failing_since     timestamptz,
    next_attempt_at   timestamptz,
    -- Equal to next_attempt_at while that is too far off for its placeholder to be on the broker.
    parked_for        timestamptz,
    -- Until when the current attempt waits for a consumer, and whether one has asked for the payload.
    deadline          timestamptz,
    fetched           boolean NOT NULL DEFAULT FALSE,
    -- Equal to deadline once the queue that held this attempt's placeholder has been found missing.
    lost_for          timestamptz,
    error_code        text,
    error_category    text,
    error_description text,
    created_at        timestamptz NOT NULL,
    changed_at        timestamptz NOT NULL,
    -- The transaction that delivered it, as transaction_log knows it.
    delivered_by      text,
    -- At an ordered outlet: its batch, its place in that, and whether one before it is still unsettled.
    line              uuid,
    place             integer,
    waits             boolean NOT NULL DEFAULT FALSE,
    CONSTRAINT waits_in_a_line CHECK (NOT waits OR line IS NOT NULL),
    CONSTRAINT one_delivery_per_outlet UNIQUE (message, outlet),
    CONSTRAINT known_state CHECK (state IN ('pending', 'suspended', 'delivered', 'terminated')),
    CONSTRAINT known_category CHECK (error_category IN ('transient', 'permanent')),
    CONSTRAINT error_is_whole CHECK (num_nulls(error_code, error_category, error_description) IN (0, 3)),
    CONSTRAINT suspended_has_error CHECK (state <> 'suspended' OR error_code IS NOT NULL),
    CONSTRAINT only_pending_is_scheduled CHECK (state = 'pending' OR next_attempt_at IS NULL),
    CONSTRAINT only_a_running_attempt_waits CHECK (deadline IS NULL OR (state = 'pending' AND next_attempt_at IS NULL))
);
CREATE INDEX delivery_suspended ON delivery (message) WHERE state = 'suspended';
CREATE INDEX delivery_terminated ON delivery (message) WHERE state = 'terminated';
CREATE INDEX delivery_by_transaction ON delivery (delivered_by) WHERE state = 'delivered';
CREATE INDEX delivery_waiting ON delivery (deadline) WHERE deadline IS NOT NULL;
CREATE INDEX delivery_parked ON delivery (parked_for) WHERE parked_for = next_attempt_at;
CREATE INDEX delivery_in_line ON delivery (line, outlet, place) WHERE line IS NOT NULL;
CREATE INDEX delivery_unsettled ON delivery (outlet, state) WHERE state IN ('pending', 'suspended');

-- Deliveries as users and claims see them: one whose file may not have been renamed yet is still pending.
CREATE VIEW visible_delivery AS
SELECT id, message, outlet, attempts, retries, next_attempt_at, error_code, error_category, error_description,
       changed_at, line, place,
       CASE WHEN state = 'delivered' AND EXISTS (SELECT FROM transaction_log t WHERE t.id = delivered_by)
            THEN 'pending' ELSE state END AS state
FROM delivery;

-- All that is stuck: suspended deliveries, and messages that no outlet wants.
CREATE VIEW suspension AS
SELECT message, outlet, error_code AS code, changed_at AS since FROM delivery WHERE state = 'suspended'
UNION ALL
SELECT id, NULL, 'no-outlet', coalesce(own_state_at, received_at) FROM message WHERE own_state = 'suspended';

-- What has passed each inbox and outlet in the last day, for the console's plots.
CREATE TABLE flow (
    minute   timestamptz NOT NULL,
    is_in    boolean NOT NULL,
    name     text NOT NULL,
    messages bigint NOT NULL,
    bytes    bigint NOT NULL,
    PRIMARY KEY (minute, is_in, name)
);

CREATE TABLE pause (
    outlet text PRIMARY KEY
);

CREATE TABLE client_transaction (
    id          uuid PRIMARY KEY,
    xid         text,
    -- The token that opened it, or '' where the node has none.
    token       text NOT NULL,
    state       text NOT NULL,
    idle_millis bigint NOT NULL,
    created_at  timestamptz NOT NULL,
    -- When it last got a byte, or changed its state.
    active_at   timestamptz NOT NULL,
    CONSTRAINT known_state CHECK (state IN ('open', 'prepared', 'committed', 'rolled-back'))
);
CREATE UNIQUE INDEX one_unsettled_per_xid ON client_transaction (token, xid) WHERE state IN ('open', 'prepared');
CREATE INDEX client_transaction_settled ON client_transaction (active_at) WHERE state IN ('committed', 'rolled-back');
CREATE INDEX client_transaction_by_xid ON client_transaction (xid) WHERE xid IS NOT NULL;

-- An upload that has a key, a URL or a client's transaction. Its id is that of its draft, and then of its message.
CREATE TABLE upload (
    id              uuid PRIMARY KEY,
    position        bigint GENERATED ALWAYS AS IDENTITY,
    store           text NOT NULL,
    -- The draft that takes the sender's bytes, where a map makes others of them.
    source          uuid,
    inbox           text NOT NULL,
    envelope        jsonb NOT NULL,
    token           text NOT NULL,
    key             text,
    transaction     uuid REFERENCES client_transaction,
    length          bigint,
    declared_sha256 text,
    -- Whether tus requests find it, and the headers that their answers repeat.
    has_url         boolean NOT NULL,
    metadata        text,
    concat          text,
    -- What is safe of the sender's bytes, and until when the rest may come.
    received        bigint NOT NULL DEFAULT 0,
    received_crc32c text NOT NULL DEFAULT '00000000',
    received_sha256 text,
    expires_at      timestamptz,
    -- The payload, once the upload is finished.
    size            bigint,
    crc32c          text,
    sha256          text,
    CONSTRAINT within_its_length CHECK (received <= length),
    CONSTRAINT finished_is_whole CHECK (size IS NULL OR (received = length AND crc32c IS NOT NULL AND expires_at IS NULL))
);
CREATE UNIQUE INDEX one_upload_per_key ON upload (inbox, token, key) WHERE key IS NOT NULL;
CREATE INDEX upload_by_transaction ON upload (transaction, position) WHERE transaction IS NOT NULL;
CREATE INDEX upload_by_source ON upload (source) WHERE source IS NOT NULL;
CREATE INDEX upload_unfinished ON upload (store) WHERE expires_at IS NOT NULL;
