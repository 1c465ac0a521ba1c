-- The order in which messages were accepted, which does not depend on any node's clock. Messages from before this
-- migration get negative numbers, or none if their payload has been deleted.
ALTER TABLE message ADD COLUMN sequence_number bigint;
CREATE SEQUENCE message_sequence OWNED BY message.sequence_number;
ALTER TABLE message ALTER COLUMN sequence_number SET DEFAULT nextval('message_sequence');
UPDATE message SET sequence_number = earlier.number
FROM (SELECT m.id, -row_number() OVER (ORDER BY m.received_at DESC, m.id DESC) AS number
      FROM message m JOIN payload p ON p.id = m.id) earlier
WHERE message.id = earlier.id;

-- Which message a folder or SFTP outlet has written under which name.
CREATE TABLE delivered_file (
    delivery   uuid PRIMARY KEY,
    -- A hash of the destination and the name.
    file       uuid NOT NULL,
    name       text NOT NULL,
    message    uuid NOT NULL,
    -- A copy of the message's sequence_number, which is still needed after the message's row is deleted.
    position   bigint NOT NULL,
    -- False from just before an SFTP server is asked to rename the file until the server has responded.
    confirmed  boolean NOT NULL,
    temp_name  text,
    written_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX delivered_file_versions ON delivered_file (file, position);
CREATE INDEX delivered_file_unconfirmed ON delivered_file (file) WHERE NOT confirmed;
CREATE INDEX delivered_file_by_position ON delivered_file (position);
