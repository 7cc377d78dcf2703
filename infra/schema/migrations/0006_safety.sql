CREATE TABLE reports (
    id bigint PRIMARY KEY DEFAULT random_id(),
    reporter bigint,
    reported bigint NOT NULL,
    reason text NOT NULL,
    details text NOT NULL DEFAULT '',
    subject text,
    matched boolean NOT NULL DEFAULT false,
    evidence jsonb NOT NULL DEFAULT '{}',
    photo_ids text[] NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    resolution text CHECK (resolution IN ('upheld', 'dismissed')),
    resolved_at timestamptz
);

CREATE INDEX reports_queue ON reports (created_at, id) WHERE resolution IS NULL;
CREATE INDEX reports_about ON reports (reported, created_at);
CREATE INDEX reports_by_subject ON reports (subject, created_at);
CREATE INDEX reports_by_reporter ON reports (reporter);
CREATE INDEX reports_photos ON reports USING gin (photo_ids);
CREATE UNIQUE INDEX reports_open ON reports (reporter, reported, reason, hashtext(details))
WHERE resolution IS NULL;

CREATE TABLE bans (
    subject text PRIMARY KEY,
    person bigint NOT NULL UNIQUE,
    reason text NOT NULL,
    banned_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE audit_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    admin text NOT NULL,
    action text NOT NULL,
    person bigint,
    details jsonb NOT NULL DEFAULT '{}',
    at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX audit_log_by_person ON audit_log (person, id);

CREATE TABLE erased_subjects (
    subject_hash bytea PRIMARY KEY
);

CREATE TABLE erasures (
    person bigint PRIMARY KEY,
    requested_at timestamptz NOT NULL DEFAULT now(),
    swept_at timestamptz
);

CREATE INDEX erasures_unswept ON erasures (requested_at) WHERE swept_at IS NULL;

CREATE TABLE loose_photos (
    photo_id text PRIMARY KEY,
    due_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX loose_photos_due ON loose_photos (due_at);
