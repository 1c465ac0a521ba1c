ALTER TABLE upload
    -- Whether its sender compares the stored bytes with its own before it continues from an offset.
    ADD COLUMN sender_verifies boolean NOT NULL DEFAULT FALSE,
    -- The finished upload whose key this upload reuses. The new bytes are only compared with the original's.
    ADD COLUMN repeats uuid;

-- A repeated upload whose bytes matched the original's. Its URL is now an alias of the original.
CREATE TABLE upload_alias (
    id       uuid PRIMARY KEY,
    original uuid NOT NULL REFERENCES upload ON DELETE CASCADE
);
CREATE INDEX upload_alias_by_original ON upload_alias (original);

-- Delete the keys of a form's later files that were mistaken for keys of a watched folder and outlived their messages.
DELETE FROM upload u
WHERE key ~ '^watch\n[0-9]+$'
  AND NOT EXISTS (SELECT FROM payload WHERE id = u.id)
  AND NOT EXISTS (SELECT FROM message WHERE id = u.id);

-- The console's logins. Logging out deletes the row.
CREATE TABLE console_session (
    id         uuid PRIMARY KEY,
    expires_at timestamptz NOT NULL
);

-- Every token name that a node has had.
CREATE TABLE token (
    name         text PRIMARY KEY,
    -- When the current token got the name. It owns no message whose upload began earlier.
    since        timestamptz NOT NULL,
    -- One fingerprint per secret. They identify a token that was removed and then added again.
    fingerprints text[] NOT NULL DEFAULT '{}',
    is_removed   boolean NOT NULL DEFAULT FALSE
);

-- Existing tokens keep their messages, back to the last message that is known to have been sent without a token.
-- The first start marks the names that are not configured as removed.
INSERT INTO token (name, since)
SELECT name, max(since)
FROM (SELECT m.sender AS name,
             CASE WHEN (p.id IS NOT NULL AND p.token IS NULL) OR u.token = ''
                  THEN m.received_at + INTERVAL '1 millisecond' ELSE 'epoch' END AS since
      FROM message m LEFT JOIN payload p USING (id) LEFT JOIN upload u USING (id)
      UNION ALL SELECT token, 'epoch' FROM upload
      UNION ALL SELECT token, 'epoch' FROM client_transaction) senders
WHERE octet_length(name) BETWEEN 1 AND 1000
GROUP BY name;
