ALTER TABLE outbox ALTER match_id DROP NOT NULL, ADD sender bigint;

ALTER TABLE pushes ALTER match_id DROP NOT NULL, DROP lease, ADD seq integer, ADD sender bigint;

UPDATE pushes p SET seq = o.seq FROM outbox o WHERE o.event_id = p.event_id AND p.state = 'pending';

ALTER TABLE inbox ADD opened boolean NOT NULL DEFAULT false;

CREATE TABLE push_choices (
    person bigint PRIMARY KEY,
    muted text[] NOT NULL
);
