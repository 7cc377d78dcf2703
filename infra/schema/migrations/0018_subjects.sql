-- Blocks, reports and sanctions come to belong to the subject, and moderators to hold content.

ALTER TABLE profiles DROP CONSTRAINT profiles_status_check,
    ADD CONSTRAINT profiles_status_check
        CHECK (status IN ('active', 'suspended', 'banned', 'deleted')) NOT VALID;

ALTER TABLE pairs ADD COLUMN IF NOT EXISTS distance_km smallint;
ALTER TABLE reports ADD COLUMN subject_hash bytea;
ALTER TABLE audit_log ADD COLUMN subject_hash bytea;

CREATE TABLE subject_blocks (
    blocker_hash bytea NOT NULL,
    blocked_hash bytea,
    named bigint NOT NULL,
    name text,
    active boolean NOT NULL DEFAULT true,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (named, blocker_hash)
);

CREATE INDEX subject_blocks_made ON subject_blocks (blocker_hash, active, changed_at, named);
CREATE INDEX subject_blocks_received ON subject_blocks (blocked_hash, blocker_hash);

CREATE TABLE sanctions (
    subject_hash bytea NOT NULL,
    kind text NOT NULL CHECK (kind IN ('banned', 'suspended', 'underage')),
    subject text,
    person bigint NOT NULL DEFAULT random_id(),
    reason text NOT NULL DEFAULT '',
    since timestamptz NOT NULL DEFAULT clock_timestamp(),
    until timestamptz NOT NULL DEFAULT 'infinity',
    PRIMARY KEY (subject_hash, kind)
);

CREATE INDEX sanctions_by_person ON sanctions (person);
CREATE INDEX sanctions_in_order ON sanctions (kind, since, person);

INSERT INTO sanctions (subject_hash, kind, subject, person, reason, since)
SELECT subject_hash(subject), 'banned', subject, person, reason, banned_at FROM bans;

DROP TABLE bans;

CREATE TABLE deleted_accounts (
    id bigint PRIMARY KEY,
    subject_hash bytea NOT NULL,
    gender smallint NOT NULL,
    shown jsonb,
    photo_ids text[] NOT NULL,
    deleted_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX deleted_accounts_by_subject ON deleted_accounts (subject_hash, deleted_at);
CREATE INDEX deleted_accounts_photos ON deleted_accounts USING gin (photo_ids);

CREATE TABLE kept_messages (
    sender bigint NOT NULL REFERENCES deleted_accounts ON DELETE CASCADE,
    reader_hash bytea NOT NULL,
    messages jsonb NOT NULL,
    PRIMARY KEY (sender, reader_hash)
);

CREATE TABLE gender_changes (
    subject_hash bytea NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (subject_hash, changed_at)
);

CREATE TABLE held_content (
    id bigint PRIMARY KEY DEFAULT random_id(),
    person bigint NOT NULL,
    field text NOT NULL,
    value text NOT NULL,
    reason text NOT NULL,
    waiting boolean NOT NULL DEFAULT true,
    held_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX held_content_by_person ON held_content (person, waiting, held_at);
CREATE INDEX held_content_queue ON held_content (held_at, id) WHERE waiting;
