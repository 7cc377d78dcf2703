-- One row per report. Unique: id; while it is open, who said what of whom.
-- No foreign keys: a report outlives the erasure of either person, until its retention ends.
CREATE TABLE reports (
    id bigint PRIMARY KEY DEFAULT random_id(),
    reporter bigint,  -- null once they are erased
    reported bigint NOT NULL,
    reason text NOT NULL,
    details text NOT NULL DEFAULT '',
    -- The reported person as they were then. The subject lets a ban follow them past a deletion.
    subject text,
    matched boolean NOT NULL DEFAULT false,  -- whether the two had ever matched
    evidence jsonb NOT NULL DEFAULT '{}',
    photo_ids text[] NOT NULL DEFAULT '{}',  -- their files stay for as long as this row does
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

-- One row per banned subject. It outlives the profile, so that deleting an account sheds no ban.
CREATE TABLE bans (
    subject text PRIMARY KEY,
    person bigint NOT NULL UNIQUE,  -- the id by which admins know them
    reason text NOT NULL,
    banned_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- One row per thing that an admin did.
CREATE TABLE audit_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    admin text NOT NULL,  -- the subject of their token
    action text NOT NULL,
    person bigint,  -- whom it was done to
    details jsonb NOT NULL DEFAULT '{}',
    at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX audit_log_by_person ON audit_log (person, id);

-- One row per subject whose account was ever deleted, so that importing an old file cannot bring
-- them back. It does not stop them from signing up again.
CREATE TABLE erased_subjects (
    subject_hash bytea PRIMARY KEY  -- SHA-256 of the subject in UTF-8
);

-- One row per deleted person whose erasure is not complete. Their blanked profile stays as long,
-- so that ingest tells the lake to stop using them.
CREATE TABLE erasures (
    person bigint PRIMARY KEY,
    requested_at timestamptz NOT NULL DEFAULT now(),
    swept_at timestamptz  -- when the worker cleared their own rows, keys and photos
);

CREATE INDEX erasures_unswept ON erasures (requested_at) WHERE swept_at IS NULL;

-- One row per photo whose files may exist and that no profile shows. An upload starts here, so
-- that a crash at any point leaves no file behind that nothing knows of.
CREATE TABLE loose_photos (
    photo_id text PRIMARY KEY,
    due_at timestamptz NOT NULL DEFAULT now()  -- when its files are to be deleted
);

CREATE INDEX loose_photos_due ON loose_photos (due_at);
