CREATE TABLE syslog (
    time     timestamptz NOT NULL,
    priority text NOT NULL,
    host     text NOT NULL,
    text     text NOT NULL
) PARTITION BY RANGE (time);

CREATE INDEX ON syslog (time);
