CREATE TABLE swipes (
    swiper bigint NOT NULL,
    target bigint NOT NULL,
    client_time bigint NOT NULL DEFAULT 0,
    swiped_at timestamptz NOT NULL DEFAULT now(),
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    revision integer NOT NULL DEFAULT 1,
    decision smallint NOT NULL,
    imported boolean NOT NULL DEFAULT false,
    model_version integer,
    arm smallint,
    position smallint,
    source smallint,
    PRIMARY KEY (swiper, target)
) PARTITION BY HASH (swiper);

DO $$ BEGIN
    FOR i IN 0..7 LOOP
        EXECUTE format(
            'CREATE TABLE swipes_%s PARTITION OF swipes FOR VALUES WITH (MODULUS 8, REMAINDER %s)',
            i, i);
    END LOOP;
END $$;

CREATE INDEX swipes_likes ON swipes (target, swiped_at, swiper) WHERE decision >= 2;
CREATE INDEX swipes_supers ON swipes (target, swiped_at) WHERE decision = 3;
CREATE INDEX swipes_undone ON swipes (swiper, swiped_at) WHERE decision = 0;
CREATE INDEX swipes_changes ON swipes (xid);
CREATE INDEX swipes_live_likes ON swipes (xid) WHERE decision >= 2 AND NOT imported;

CREATE TABLE cursors (
    name text PRIMARY KEY,
    snapshot pg_snapshot,
    system_identifier bigint,
    advanced_at timestamptz NOT NULL DEFAULT now()
);
