-- If steps make several messages of one upload, each message after the first has a finished row that refers to the upload.
-- It has the upload's position, and its ordinal orders it.
ALTER TABLE upload
    ADD COLUMN parent      uuid REFERENCES upload ON DELETE CASCADE,
    ADD COLUMN ordinal     integer NOT NULL DEFAULT 0,
    -- The modification time that an SFTP client has set.
    ADD COLUMN modified_at timestamptz;
CREATE INDEX upload_by_parent ON upload (parent) WHERE parent IS NOT NULL;
CREATE INDEX upload_by_sftp_user ON upload (inbox, token, id) WHERE starts_with(key, E'sftp\n/');

-- Identifies the bytes that were written, which an outlet's steps may not produce a second time.
ALTER TABLE delivered_file ADD COLUMN digest text;

-- What an attempt may have left at an outlet's destination, such as the parts of an S3 upload. Only the outlet reads the note.
CREATE TABLE outlet_cleanup (
    id     uuid PRIMARY KEY,
    outlet text NOT NULL,
    -- The node instance that made the attempt.
    life   text NOT NULL,
    note   text NOT NULL
);
