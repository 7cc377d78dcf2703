CREATE TABLE messages (
    match_id bigint NOT NULL,
    sender bigint NOT NULL,
    fingerprint bigint,
    sent_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    seq integer NOT NULL,
    status text NOT NULL CHECK (status IN ('delivered', 'held', 'rejected')),
    client_msg_id text NOT NULL,
    text text NOT NULL,
    reason text,
    PRIMARY KEY (match_id, seq),
    UNIQUE (match_id, sender, client_msg_id)
);

CREATE INDEX messages_copies ON messages (sender, fingerprint, sent_at)
WHERE fingerprint IS NOT NULL;
CREATE INDEX messages_held ON messages (sent_at, match_id, seq) WHERE status = 'held';

CREATE TABLE inbox (
    person bigint NOT NULL,
    match_id bigint NOT NULL,
    other bigint,
    matched_at timestamptz NOT NULL,
    active_at timestamptz NOT NULL,
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    last_seq integer NOT NULL DEFAULT 0,
    read_seq integer NOT NULL DEFAULT 0,
    their_read_seq integer NOT NULL DEFAULT 0,
    unread integer NOT NULL DEFAULT 0,
    PRIMARY KEY (person, match_id)
);

CREATE INDEX inbox_by_activity ON inbox (person, active_at, match_id) WHERE other IS NOT NULL;
CREATE INDEX inbox_changes ON inbox (person, xid);

CREATE TABLE devices (
    token text PRIMARY KEY,
    person bigint NOT NULL,
    platform text NOT NULL CHECK (platform IN ('apns', 'fcm')),
    environment text NOT NULL CHECK (environment IN ('production', 'sandbox')),
    registered_at timestamptz NOT NULL DEFAULT now(),
    retired_for text
);

CREATE INDEX devices_by_person ON devices (person);

CREATE TABLE pushes (
    id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    event_id uuid NOT NULL,
    recipient bigint NOT NULL,
    match_id bigint NOT NULL,
    due_at timestamptz NOT NULL DEFAULT now(),
    lease uuid,
    attempts integer NOT NULL DEFAULT 0,
    state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'sent', 'dropped', 'dead')),
    type text NOT NULL,
    platform text NOT NULL,
    token text NOT NULL,
    history jsonb NOT NULL DEFAULT '[]'
);

CREATE INDEX pushes_by_state ON pushes (state, platform, due_at);
CREATE INDEX pushes_dead ON pushes (id) WHERE state = 'dead';
CREATE INDEX pushes_by_recipient ON pushes (recipient);
