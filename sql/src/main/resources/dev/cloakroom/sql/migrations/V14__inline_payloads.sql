-- The bytes of small payloads, which are kept here instead of in their store. They are encrypted if that store is.
-- A payload that fits in a page stays in its row, and none is compressed.
CREATE TABLE inline_payload (
    id    uuid PRIMARY KEY REFERENCES payload ON DELETE CASCADE,
    bytes bytea NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE inline_payload ALTER COLUMN bytes SET STORAGE EXTERNAL;

-- Inserts alone start no vacuum of the postgres store. It would write each page a second time, shortly before its deletion.
ALTER TABLE chunk SET (autovacuum_vacuum_insert_threshold = -1);
