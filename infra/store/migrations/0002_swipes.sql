-- One row per person and card that they decided on. Unique: (swiper, target).
-- No foreign keys: they would lock a popular profile on every like.
CREATE TABLE swipes (
    swiper bigint NOT NULL,
    target bigint NOT NULL,
    client_time bigint NOT NULL DEFAULT 0,  -- ms; orders a swipe and its undo across retries
    swiped_at timestamptz NOT NULL DEFAULT now(),  -- when `decision` was last set
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    revision integer NOT NULL DEFAULT 1,  -- rises whenever `decision` changes, and only then
    decision smallint NOT NULL,  -- features.vocabulary.Decision; 0 is the tombstone of an undo
    imported boolean NOT NULL DEFAULT false,
    -- Where the card came from (infra.store.served); null when that is not known.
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

CREATE INDEX swipes_likes ON swipes (target, swiped_at) WHERE decision >= 2;
CREATE INDEX swipes_changes ON swipes (xid);

-- One row per two people whose match was ever considered; it is also their lock.
-- Unique: (low, high); match_id.
CREATE TABLE pairs (
    low bigint NOT NULL,
    high bigint NOT NULL CHECK (high > low),
    state text NOT NULL DEFAULT 'none' CHECK (state IN ('none', 'active', 'closed')),
    match_id bigint NOT NULL UNIQUE DEFAULT random_id(),
    matched_at timestamptz,
    closed_at timestamptz,
    PRIMARY KEY (low, high)
);

CREATE INDEX pairs_by_high ON pairs (high);

-- One row per thing to tell one person, written in the transaction that made it true.
CREATE TABLE outbox (
    event_id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    type text NOT NULL,  -- match, unmatch or message
    recipient bigint NOT NULL,
    match_id bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    delivered_at timestamptz
);

-- One row per reader of changes (infra.store.cursor): the snapshot that it has read up to.
CREATE TABLE cursors (
    name text PRIMARY KEY,
    snapshot pg_snapshot,
    system_identifier bigint,
    advanced_at timestamptz NOT NULL DEFAULT now()
);
