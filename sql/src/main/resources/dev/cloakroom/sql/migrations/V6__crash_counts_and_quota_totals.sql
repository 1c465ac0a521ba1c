-- Attempts that are running and may have been interrupted before. A row that outlives its process records a crash.
CREATE TABLE running_attempt (
    delivery    uuid NOT NULL,
    attempt     integer NOT NULL,
    -- The node instance that last started the attempt.
    life        text NOT NULL,
    crashes     integer NOT NULL DEFAULT 0,
    -- The node instance that ran the attempt in isolation.
    isolated_by text,
    PRIMARY KEY (delivery, attempt)
);

-- An upper bound of what each store and token holds: a sum over payload, plus all that was reserved since.
CREATE TABLE quota_total (
    scope     text NOT NULL CONSTRAINT known_scope CHECK (scope IN ('store', 'token')),
    name      text NOT NULL,
    bytes     bigint NOT NULL,
    summed_at timestamptz NOT NULL,
    PRIMARY KEY (scope, name)
);

-- True from a suspension until the notifier has applied the rules to its NACK.
ALTER TABLE delivery ADD COLUMN nack_pending boolean NOT NULL DEFAULT FALSE;

-- When each node last gained or lost an outlet. The row survives a restart, so old settings do not look new.
CREATE TABLE node_outlets (
    name       text PRIMARY KEY,
    outlets    text[] NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT now()
);
