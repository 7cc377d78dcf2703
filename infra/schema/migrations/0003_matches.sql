CREATE TABLE pairs (
    low bigint NOT NULL,
    high bigint NOT NULL CHECK (high > low),
    state text NOT NULL DEFAULT 'none' CHECK (state IN ('none', 'active', 'closed')),
    match_id bigint NOT NULL UNIQUE DEFAULT random_id(),
    matched_at timestamptz,
    closed_at timestamptz,
    last_seq integer NOT NULL DEFAULT 0,
    PRIMARY KEY (low, high)
);

CREATE INDEX pairs_by_high ON pairs (high);

CREATE TABLE outbox (
    event_id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    type text NOT NULL,
    recipient bigint NOT NULL,
    match_id bigint NOT NULL,
    seq integer,
    attempts integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    delivered_at timestamptz
);

CREATE INDEX outbox_due ON outbox (due_at) WHERE delivered_at IS NULL;
CREATE INDEX outbox_delivered ON outbox (delivered_at) WHERE delivered_at IS NOT NULL;
