CREATE TABLE active_days (
    person bigint NOT NULL,
    area bigint NOT NULL,
    first_area bigint NOT NULL,
    day date NOT NULL,
    first_day date NOT NULL,
    PRIMARY KEY (person, day)
);

CREATE INDEX active_days_away ON active_days (day) WHERE area <> first_area;

CREATE TABLE daily_totals (
    area bigint NOT NULL,
    amount bigint NOT NULL,
    day date NOT NULL,
    figure text NOT NULL,
    PRIMARY KEY (area, day, figure)
) WITH (fillfactor = 80);

CREATE TABLE new_totals (
    area bigint NOT NULL,
    amount bigint NOT NULL,
    day date NOT NULL,
    figure text NOT NULL
) WITH (vacuum_truncate = false);

ALTER TABLE pairs
    ADD COLUMN area bigint,
    ADD COLUMN first_reply_at timestamptz,
    ADD COLUMN xid xid8 NOT NULL DEFAULT '0';

ALTER TABLE pairs ALTER COLUMN xid SET DEFAULT pg_current_xact_id();
