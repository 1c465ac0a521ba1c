-- The problems that a node reports in `status`.
ALTER TABLE node ADD COLUMN warnings text[] NOT NULL DEFAULT '{}';
