-- The folder that each node last accepted for a folder outlet, and the file system that it was on.
CREATE TABLE outlet_folder (
    node        text NOT NULL,
    outlet      text NOT NULL,
    path        text NOT NULL,
    identity    text NOT NULL,
    mount_point text NOT NULL,
    file_system text NOT NULL,
    -- When this node first saw this identity. If nodes disagree, the earliest identity wins.
    since       timestamptz NOT NULL DEFAULT now(),
    changed_at  timestamptz NOT NULL DEFAULT now(),
    -- The node instance that currently delivers to this folder, if any.
    life        text,
    PRIMARY KEY (node, outlet, path)
);

-- Outlets that delivered before folders were recorded. A row is removed when its outlet's folder is first recorded.
CREATE TABLE unrecorded_outlet (outlet text PRIMARY KEY);
INSERT INTO unrecorded_outlet SELECT DISTINCT outlet FROM delivery WHERE state = 'delivered';

-- Each store deletes its own payloads. This index lets it skip other stores' backlogs.
CREATE INDEX payload_released_by_store ON payload (store, id) WHERE state = 'released';
DROP INDEX payload_released;
