-- The watched and fetched files that are being read, or were being read when a node crashed.
CREATE TABLE source_read (
    file       uuid PRIMARY KEY,
    -- The process that is reading it, if any.
    reader     uuid,
    crashes    integer NOT NULL DEFAULT 0,
    started_at timestamptz NOT NULL DEFAULT now()
);

-- The fetched files that stay at their source, as with noop=true. A row has the last received version.
CREATE TABLE source_file (
    inbox    text NOT NULL,
    source   text NOT NULL,
    path     text NOT NULL,
    size     bigint NOT NULL,
    modified bigint NOT NULL,
    PRIMARY KEY (inbox, source, path)
);

-- The fetched files that have been received, and are still to be deleted or moved at their source.
CREATE TABLE source_removal (
    id       uuid PRIMARY KEY,
    inbox    text NOT NULL,
    source   text NOT NULL,
    path     text NOT NULL,
    size     bigint NOT NULL,
    modified bigint NOT NULL,
    -- The digest of the bytes that were received.
    sha256   text NOT NULL,
    move_to  text
);
CREATE INDEX ON source_removal (inbox, source, path);
