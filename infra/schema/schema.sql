-- Today's tables and indexes, for reading. `migrations/` builds them, and a test holds the two
-- equal. Functions, views and triggers are in `functions/`.

-- ==== People ====

-- One row per person. Unique: id; subject.
CREATE TABLE profiles (
    id bigint PRIMARY KEY DEFAULT random_id(),
    subject text NOT NULL UNIQUE,
    status text NOT NULL DEFAULT 'active'
        CHECK (status IN ('active', 'suspended', 'banned', 'deleted')),
    paused boolean NOT NULL DEFAULT false,
    visible boolean GENERATED ALWAYS AS (status = 'active' AND NOT paused) STORED,

    name text NOT NULL,
    birth_date date NOT NULL,
    gender smallint NOT NULL CHECK (gender IN (1, 2, 4)),  -- features.vocabulary.Gender
    bio text NOT NULL DEFAULT '',
    interests text[] NOT NULL DEFAULT '{}',
    photo_ids text[] NOT NULL DEFAULT '{}',  -- in the order shown
    vector bytea,  -- an embedding from the operator (features.vectors)

    interested_in smallint NOT NULL CHECK (interested_in BETWEEN 1 AND 7),  -- a mask of genders
    age_min smallint NOT NULL,
    age_max smallint NOT NULL CHECK (age_max >= age_min),
    max_distance_km smallint NOT NULL CHECK (max_distance_km BETWEEN 2 AND 161),
    required_interests text[] NOT NULL DEFAULT '{}',  -- the other person must have them all
    interest_codes bytea GENERATED ALWAYS AS (interest_codes(interests)) STORED,
    required_codes bytea GENERATED ALWAYS AS (interest_codes(required_interests)) STORED,

    -- What the app file adds, as the API has it. Retired attributes and filters stay.
    gender_label text,
    attributes jsonb NOT NULL DEFAULT '{}',
    filters jsonb NOT NULL DEFAULT '{}',
    -- The same, encoded by functions/attributes.sql: for SQL, for NumPy, and for the search index.
    traits int8multirange NOT NULL DEFAULT '{}',
    wanted int8multirange[] NOT NULL DEFAULT '{}',  -- one for each filter in force
    trait_codes bytea NOT NULL DEFAULT '',
    wanted_codes bytea NOT NULL DEFAULT '',
    trait_bits bit(256),
    wanted_bits bit(256),
    wanted_lanes smallint NOT NULL DEFAULT 0,

    -- features.geo.Position: the centre of an H3 cell, never the point that the client sent.
    cell bigint NOT NULL,
    area bigint NOT NULL,
    lat double precision NOT NULL,
    lon double precision NOT NULL,
    -- The same point on the unit sphere, where a distance check is a dot product.
    x double precision GENERATED ALWAYS AS (cos(radians(lat)) * cos(radians(lon))) STORED,
    y double precision GENERATED ALWAYS AS (cos(radians(lat)) * sin(radians(lon))) STORED,
    z double precision GENERATED ALWAYS AS (sin(radians(lat))) STORED,

    version integer NOT NULL DEFAULT 1,  -- rises when their preferences call for a new deck
    revision bigint NOT NULL DEFAULT 1,  -- rises with every change
    imported_revision bigint,  -- the last that an import wrote
    imported_plan text,  -- the last that an import gave; null for the default plan
    changes text[],  -- the parts that a later import must leave alone; read by changed_here()
    created_at timestamptz NOT NULL DEFAULT now(),
    last_active_at timestamptz NOT NULL DEFAULT now(),
    xid xid8 NOT NULL DEFAULT pg_current_xact_id()
) WITH (fillfactor = 90);

CREATE INDEX profiles_changes ON profiles (xid);
CREATE INDEX profiles_by_subject_hash ON profiles (subject_hash(subject));

-- One row per two accounts that `subject_blocks` ever separated. An unblock keeps the row, so that
-- the change cursor sees it. Unique: (blocker, blocked).
CREATE TABLE blocks (
    blocker bigint NOT NULL,
    blocked bigint NOT NULL,
    active boolean NOT NULL DEFAULT true,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    created_at timestamptz NOT NULL DEFAULT now(),  -- of the row; an imported block is older
    PRIMARY KEY (blocker, blocked)
);

CREATE INDEX blocks_by_blocked ON blocks (blocked, blocker);
CREATE INDEX blocks_lifted_by ON blocks (blocker, changed_at) WHERE NOT active;
CREATE INDEX blocks_lifted_from ON blocks (blocked, changed_at) WHERE NOT active;
CREATE INDEX blocks_changes ON blocks (xid);

-- ==== Swipes ====

-- One row per person and card that they decided on: an infra.store.swipes.rule.Standing.
-- Unique: (swiper, target). Only infra/store/swipes/postgres reads or writes it.
-- No foreign keys: they would lock a popular profile on every like.
CREATE TABLE swipes (
    swiper bigint NOT NULL,
    target bigint NOT NULL,
    client_time bigint NOT NULL DEFAULT 0,  -- ms; orders a swipe and its undo across retries
    swiped_at timestamptz NOT NULL DEFAULT now(),  -- when `decision` was last set
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    revision integer NOT NULL DEFAULT 1,  -- rises whenever `decision` changes, and only then
    decision smallint NOT NULL,  -- features.vocabulary.Decision; an undo leaves a tombstone
    imported boolean NOT NULL DEFAULT false,
    replaced_time bigint,  -- the `client_time` of the decision before this one
    distance_km smallint,  -- between the two, when it was made
    answered boolean NOT NULL DEFAULT false,  -- of a like: its target is known to have decided
    -- Where the card came from (infra.store.served); null when that is not known.
    model_version integer,
    arm smallint,
    position smallint,
    source smallint,
    like_chance real,
    like_back_chance real,
    PRIMARY KEY (swiper, target)
) PARTITION BY HASH (swiper);

DO $$ BEGIN
    FOR i IN 0..7 LOOP
        EXECUTE format(
            'CREATE TABLE swipes_%s PARTITION OF swipes FOR VALUES WITH (MODULUS 8, REMAINDER %s)',
            i, i);
    END LOOP;
END $$;

CREATE INDEX swipes_changes ON swipes (xid);
CREATE INDEX swipes_likes_by_target ON swipes (target, answered, swiped_at, swiper)
WHERE is_like(decision);
CREATE INDEX swipes_waiting_supers ON swipes (target, swiped_at, swiper)
WHERE is_super(decision) AND NOT answered;
CREATE INDEX swipes_live_by_swiper ON swipes (swiper, swiped_at) WHERE NOT imported;
CREATE INDEX swipes_undone_by_swiper ON swipes (swiper, swiped_at) WHERE is_undone(decision);
-- So that the reconciler of live likes need not wade through a bulk import.
CREATE INDEX swipes_changed_live_likes ON swipes (xid) WHERE is_like(decision) AND NOT imported;

-- One row per person who has liked: how often, on the last UTC day that they did. It is part of
-- the Postgres swipe store.
CREATE TABLE likes_given (
    person bigint PRIMARY KEY,
    day date NOT NULL,
    likes integer NOT NULL,
    supers integer NOT NULL
) WITH (fillfactor = 70);

-- One row per person who was ever given a plan: their latest. The app file says what it allows.
CREATE TABLE subscriptions (
    person bigint PRIMARY KEY,
    plan text NOT NULL,
    until timestamptz  -- null if it does not end
);

-- One row per lifted block or ban, until the reconciler has made the matches that waited behind it.
CREATE TABLE rechecks (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    person bigint NOT NULL,
    other bigint  -- null for everyone
);

-- One row per reader of changes (infra.store.cursor): the snapshot that it has read up to.
CREATE TABLE cursors (
    name text PRIMARY KEY,
    snapshot pg_snapshot,
    system_identifier bigint,
    advanced_at timestamptz NOT NULL DEFAULT now()
);

-- One row per thing that every machine must have the same one of: the signing key, and the photo
-- folder (serving/machines.py).
CREATE TABLE shared_by_machines (
    name text PRIMARY KEY,
    mark text NOT NULL  -- tells the one in use from any other, and gives nothing of it away
);

-- ==== Matches ====

-- One row per two people whose match was ever considered; it is also their lock.
-- Unique: (low, high); match_id.
CREATE TABLE pairs (
    low bigint NOT NULL,
    high bigint NOT NULL CHECK (high > low),
    state text NOT NULL DEFAULT 'none' CHECK (state IN ('none', 'active', 'closed')),
    match_id bigint NOT NULL UNIQUE DEFAULT random_id(),
    matched_at timestamptz,
    closed_at timestamptz,
    names_at_close text[],  -- low's and high's, for a later block to list
    distance_km smallint,  -- what their cards say to each other, fixed when they match
    last_seq integer NOT NULL DEFAULT 0,  -- of its messages
    first_reply_at timestamptz,  -- when both had written
    area bigint,  -- where one of the two was when they matched
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (low, high)
);

CREATE INDEX pairs_changes ON pairs (xid);
CREATE INDEX pairs_reversed ON pairs (high, low);

-- One row per thing to tell one person, written in the transaction that made it true.
-- It is delivered once its frame is published and its pushes are queued.
CREATE TABLE outbox (
    event_id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    type text NOT NULL,  -- as in serving.events.schemas
    recipient bigint NOT NULL,
    match_id bigint,  -- null for a super like
    seq integer,  -- of a message or a read
    attempts integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at timestamptz NOT NULL DEFAULT clock_timestamp(),  -- a lease moves it on
    delivered_at timestamptz,
    sender bigint  -- of a super like
);

CREATE INDEX outbox_by_sender ON outbox (sender) WHERE sender IS NOT NULL;
CREATE INDEX outbox_due ON outbox (due_at) WHERE delivered_at IS NULL;
CREATE INDEX outbox_delivered ON outbox (delivered_at) WHERE delivered_at IS NOT NULL;
CREATE INDEX outbox_by_recipient ON outbox (recipient);

-- ==== Batch ====

-- One row per person: what the batch publishes for live builds.
CREATE TABLE person_features (
    id bigint PRIMARY KEY,
    behaviour bytea,  -- little-endian float32s, laid out by features.behaviour
    demand real  -- expected matches offered to this person per run (models.decks.allocation)
);

-- One row per start of a batch job.
CREATE TABLE job_runs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job text NOT NULL,
    state text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'succeeded', 'failed')),
    as_of timestamptz NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    inputs jsonb NOT NULL DEFAULT '{}',  -- the version of each Delta table that it read
    counts jsonb NOT NULL DEFAULT '{}',
    error text
);

CREATE INDEX job_runs_latest ON job_runs (job, id);

-- One row per tile of the last `pools` run, for those who have no Spark to read the lake with.
CREATE TABLE tiles (
    tile integer PRIMARY KEY,
    areas bigint[] NOT NULL,  -- where its viewers live; a dense area is shared by several tiles
    viewers integer NOT NULL,
    candidates integer NOT NULL,
    work double precision NOT NULL  -- estimated, in pairs to score
);

-- ==== Ranking ====

-- One row per trained model, promoted or not. Nothing in it names a person.
CREATE TABLE models (
    version integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    trained_at timestamptz NOT NULL DEFAULT now(),
    artifact text NOT NULL,  -- models.scoring.model.Model.encode
    holdout text NOT NULL,  -- the same, fitted without its test swipes (models.learning.training)
    card json NOT NULL  -- features, parameters, data versions, metrics and the verdict
);

-- One row per day for which first impressions were fitted, on what was known by its end.
-- Nothing in it names a person.
CREATE TABLE impressions (
    day integer PRIMARY KEY,  -- since 1970
    inputs text NOT NULL,  -- the versions of the Delta tables that it was fitted on
    weights bytea NOT NULL,  -- features.impressions.Impressions.encode
    fitted_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- One row per time that a version was put in service. The newest that stands is serving.
CREATE TABLE promotions (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    version integer NOT NULL REFERENCES models,
    promoted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    rolled_back_at timestamptz
);

-- One row per A/B test. Its id salts the hash that assigns viewers to arms.
CREATE TABLE experiments (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    control integer NOT NULL,  -- the version that was serving; 0 for the simple order
    version integer NOT NULL REFERENCES models,
    share double precision NOT NULL CHECK (share > 0 AND share < 1),  -- of viewers, for `version`
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    stopped_at timestamptz
);

CREATE UNIQUE INDEX experiments_one_at_a_time ON experiments ((true)) WHERE stopped_at IS NULL;

-- One row per stretch of time in which a person is shown more.
CREATE TABLE boosts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    person bigint NOT NULL,
    area bigint,  -- where they are, so that a deck read looks only at the boosts near it
    factor real NOT NULL CHECK (factor > 1),
    expires_at timestamptz NOT NULL
);

CREATE INDEX boosts_by_person ON boosts (person, expires_at);
CREATE INDEX boosts_running ON boosts (area, expires_at);

-- ==== Safety ====

-- One row per report. Unique: id; while it is open, who said what of whom.
-- No foreign keys: a report outlives the erasure of either person, until its retention ends.
CREATE TABLE reports (
    id bigint PRIMARY KEY DEFAULT random_id(),
    reporter bigint,  -- null once they are erased
    reported bigint NOT NULL,
    reason text NOT NULL,
    details text NOT NULL DEFAULT '',
    subject_hash bytea,  -- by which the report follows them to a new account
    -- The reported person as they were then.
    subject text,  -- null if they had deleted the account
    matched boolean NOT NULL DEFAULT false,  -- whether the two had ever matched
    evidence jsonb NOT NULL DEFAULT '{}',
    photo_ids text[] NOT NULL DEFAULT '{}',  -- their files stay for as long as this row does
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    resolution text CHECK (resolution IN ('upheld', 'dismissed')),
    resolved_at timestamptz
);

CREATE INDEX reports_queue ON reports (created_at, id) WHERE resolution IS NULL;
CREATE INDEX reports_about ON reports (reported, created_at);
CREATE INDEX reports_by_reason ON reports (reason, created_at, id) WHERE resolution IS NULL;
CREATE INDEX reports_by_subject_hash ON reports (subject_hash, created_at, id);
CREATE INDEX reports_by_reporter ON reports (reporter);
CREATE INDEX reports_photos ON reports USING gin (photo_ids);
CREATE UNIQUE INDEX reports_open ON reports (reporter, reported, reason, hashtext(details))
WHERE resolution IS NULL;

-- One row per subject and id that they blocked. It outlives both accounts.
-- Unique: (named, blocker_hash).
CREATE TABLE subject_blocks (
    blocker_hash bytea NOT NULL,
    blocked_hash bytea,  -- null for an id that was nobody's
    -- What the blocker's list shows. It never moves on to a later account, and becomes a made-up
    -- id once the old one is erased.
    named bigint NOT NULL,
    name text,  -- null, and `named` made up, until the profile is imported too
    active boolean NOT NULL DEFAULT true,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (named, blocker_hash)
);

CREATE INDEX subject_blocks_made ON subject_blocks (blocker_hash, active, changed_at, named);
CREATE INDEX subject_blocks_received ON subject_blocks (blocked_hash, blocker_hash);

-- One row per subject and way in which they are shut out. It outlives the account, whose status
-- follows it. Unique: (subject_hash, kind).
CREATE TABLE sanctions (
    subject_hash bytea NOT NULL,
    kind text NOT NULL CHECK (kind IN ('banned', 'suspended', 'underage')),
    subject text,  -- for admins to read, if it is known
    person bigint NOT NULL DEFAULT random_id(),  -- the id by which admins know them
    reason text NOT NULL DEFAULT '',
    since timestamptz NOT NULL DEFAULT clock_timestamp(),
    until timestamptz NOT NULL DEFAULT 'infinity',  -- for someone under age, their 18th birthday
    PRIMARY KEY (subject_hash, kind)
);

CREATE INDEX sanctions_by_person ON sanctions (person);
CREATE INDEX sanctions_in_order ON sanctions (kind, since, person);

-- One row per account deleted lately, so that it can still be blocked, reported and banned.
CREATE TABLE deleted_accounts (
    id bigint PRIMARY KEY,
    subject_hash bytea NOT NULL,
    gender smallint NOT NULL,  -- coming back as another counts as a change
    -- Kept only of someone who had a match, and read only into a report.
    shown jsonb,
    photo_ids text[] NOT NULL,
    deleted_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX deleted_accounts_by_subject ON deleted_accounts (subject_hash, deleted_at);
CREATE INDEX deleted_accounts_photos ON deleted_accounts USING gin (photo_ids);

-- One row per such account and match: what they wrote, as a report would quote it.
CREATE TABLE kept_messages (
    sender bigint NOT NULL REFERENCES deleted_accounts ON DELETE CASCADE,
    reader_hash bytea NOT NULL,
    messages jsonb NOT NULL,
    PRIMARY KEY (sender, reader_hash)
);

-- One row per recent super like: its sender's card as it was then, read only into a report.
CREATE TABLE sent_cards (
    recipient bigint NOT NULL,
    sender_hash bytea NOT NULL,
    sent_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    shown jsonb NOT NULL,
    photo_ids text[] NOT NULL
);

CREATE INDEX sent_cards_by_recipient ON sent_cards (recipient);
CREATE INDEX sent_cards_by_sender ON sent_cards (sender_hash, recipient, sent_at);
CREATE INDEX sent_cards_by_age ON sent_cards (sent_at);
CREATE INDEX sent_cards_photos ON sent_cards USING gin (photo_ids);

-- One row per recent change of gender.
CREATE TABLE gender_changes (
    subject_hash bytea NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (subject_hash, changed_at)
);

-- One row per text or photo that is kept off a profile. Unique: id.
CREATE TABLE held_content (
    id bigint PRIMARY KEY DEFAULT random_id(),
    person bigint NOT NULL,
    field text NOT NULL,  -- 'photo', or the name of a text in the function `shown`
    value text NOT NULL,  -- the photo's id, or the text
    reason text NOT NULL,
    waiting boolean NOT NULL DEFAULT true,  -- for a moderator; if not, one has turned it down
    held_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX held_content_by_person ON held_content (person, waiting, held_at);
CREATE INDEX held_content_queue ON held_content (held_at, id) WHERE waiting;

-- One row per thing that an admin did.
CREATE TABLE audit_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    admin text NOT NULL,  -- the subject of their token
    action text NOT NULL,
    person bigint,  -- whom it was done to
    subject_hash bytea,  -- theirs
    details jsonb NOT NULL DEFAULT '{}',
    at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX audit_log_by_person ON audit_log (person, id);
CREATE INDEX audit_log_by_subject ON audit_log (subject_hash, id);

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

-- ==== Conversations ====

-- One row per message. Unique: (match_id, seq); (match_id, sender, client_msg_id).
-- Messages outlast an unmatch, unreadable, so that a later report still has its evidence.
CREATE TABLE messages (
    match_id bigint NOT NULL,
    sender bigint NOT NULL,
    fingerprint bigint,  -- shared by copies of a text; null for one too short to tell
    sent_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    seq integer NOT NULL,
    status text NOT NULL CHECK (status IN ('delivered', 'held', 'rejected')),
    client_msg_id text NOT NULL,
    text text NOT NULL,
    reason text,  -- why it was held; for admins only
    imported boolean NOT NULL DEFAULT false,  -- it arrived read
    PRIMARY KEY (match_id, seq),
    UNIQUE (match_id, sender, client_msg_id)
);

CREATE INDEX messages_copies ON messages (sender, fingerprint, sent_at)
WHERE fingerprint IS NOT NULL;
CREATE INDEX messages_held ON messages (sent_at, match_id, seq) WHERE status = 'held';
CREATE INDEX messages_undelivered ON messages (match_id, sender, seq) WHERE status <> 'delivered';

-- One row per person and match: their side of it. Unique: (person, match_id).
CREATE TABLE inbox (
    person bigint NOT NULL,
    match_id bigint NOT NULL,
    other bigint,  -- null once closed: the row is then a bare id, for `since` to report
    matched_at timestamptz NOT NULL,
    active_at timestamptz NOT NULL,
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    last_seq integer NOT NULL DEFAULT 0,  -- the last message that this person can see
    read_seq integer NOT NULL DEFAULT 0,
    their_read_seq integer NOT NULL DEFAULT 0,
    unread integer NOT NULL DEFAULT 0,
    opened boolean NOT NULL DEFAULT false,  -- whether this person has ever marked it read
    PRIMARY KEY (person, match_id)
);

CREATE INDEX inbox_by_activity ON inbox (person, active_at, match_id) WHERE other IS NOT NULL;
CREATE INDEX inbox_by_change ON inbox (person, xid, match_id);
CREATE INDEX inbox_waiting ON inbox (person, active_at)
WHERE other IS NOT NULL AND (unread > 0 OR last_seq = 0 AND NOT opened);

-- One row per push token. Unique: token.
CREATE TABLE devices (
    token text PRIMARY KEY,
    person bigint NOT NULL,
    platform text NOT NULL CHECK (platform IN ('apns', 'fcm')),
    environment text NOT NULL CHECK (environment IN ('production', 'sandbox')),
    registered_at timestamptz NOT NULL DEFAULT now(),
    retired_for text  -- the provider's reason; null while the token is in use
);

CREATE INDEX devices_by_person ON devices (person);

-- One row per event and device. Unique: id.
CREATE TABLE pushes (
    id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    event_id uuid NOT NULL,
    recipient bigint NOT NULL,
    match_id bigint,
    due_at timestamptz NOT NULL DEFAULT now(),  -- the next attempt, or when it was settled
    attempts integer NOT NULL DEFAULT 0,
    state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'sent', 'dropped', 'dead')),
    type text NOT NULL,
    platform text NOT NULL,
    token text NOT NULL,
    history jsonb NOT NULL DEFAULT '[]',  -- {at, outcome, reason} for each attempt
    seq integer,
    sender bigint
);

CREATE INDEX pushes_by_state ON pushes (state, platform, due_at);
CREATE INDEX pushes_dead ON pushes (id) WHERE state = 'dead';
CREATE INDEX pushes_by_recipient ON pushes (recipient);
CREATE INDEX pushes_by_sender ON pushes (sender) WHERE sender IS NOT NULL;

-- One row per person who has chosen which pushes they get.
CREATE TABLE push_choices (
    person bigint PRIMARY KEY,
    muted text[] NOT NULL  -- types of event
);

-- ==== Decks ====

-- One row per visible person: what the live query searches by, kept by the triggers in
-- functions/decks.sql. Unique: id.
-- It stands apart from `profiles` because `last_active_at` rewrites those rows every hour, which
-- would churn these indexes and send every index-only scan back to the table.
CREATE TABLE candidates (
    id bigint NOT NULL,
    area bigint NOT NULL,
    x double precision NOT NULL,
    y double precision NOT NULL,
    z double precision NOT NULL,
    interest_bits bigint NOT NULL,
    listed_at timestamptz NOT NULL,  -- when they last joined, returned, moved or changed
    birth_date date NOT NULL,
    gender smallint NOT NULL,
    interested_in smallint NOT NULL,
    age_min smallint NOT NULL,
    age_max smallint NOT NULL,
    max_distance_km smallint NOT NULL,
    trait_bits bit(256),
    wanted_bits bit(256),
    wanted_lanes smallint NOT NULL DEFAULT 0,
    active boolean NOT NULL DEFAULT true,  -- cleared by serving.decks.dormancy
    -- The search index. Ids are random, so a range of them is a fair sample. The ages are keys,
    -- which a scan checks without leaving the index page; the rest spare it the table.
    -- There is no index on `id` alone: the planner would take it for those ranges.
    PRIMARY KEY (area, gender, active, id, birth_date, age_min, age_max)
        INCLUDE (interested_in, max_distance_km, x, y, z, interest_bits, wanted_lanes, trait_bits, wanted_bits)
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_insert_scale_factor = 0.01);

-- Every row is in it. The condition keeps the planner from taking it for any other query.
CREATE INDEX candidates_by_listing ON candidates (area, listed_at) WHERE listed_at > '-infinity';

-- ==== The app file ====

-- One row: the app file that is in force, as the JSON of an infra.app.file.AppFile.
CREATE TABLE app_file (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    declared text NOT NULL DEFAULT '{}',
    adopted_at timestamptz NOT NULL DEFAULT now()
);

-- One row per attribute that any app file declared, as last declared. Unique: name; code.
CREATE TABLE attributes (
    name text PRIMARY KEY,
    code integer NOT NULL UNIQUE,  -- features.traits.code
    type text NOT NULL,
    shown_to text NOT NULL,
    filter boolean NOT NULL,  -- false once it is retired
    is_switched boolean NOT NULL DEFAULT false,  -- `filter` changed, and profiles have yet to follow
    -- Its place in the search's sketch, fixed once it has a filter. A number's ends are traits.
    lane smallint,
    low bigint,
    high bigint,
    set_by text NOT NULL DEFAULT 'person'
);

-- ==== Import ====

-- One row per photo that an import added. It stays when the photo is removed, so that the same
-- file does not bring it back. Unique: (person, digest).
CREATE TABLE imported_photos (
    person bigint NOT NULL,
    digest text NOT NULL,  -- of the original
    photo_id text NOT NULL,
    position smallint,  -- as the file gave it
    PRIMARY KEY (person, digest)
);

-- One row if this installation began as a demo: what it takes to generate the same people again.
CREATE TABLE demo (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    people integer NOT NULL,
    generated_at timestamptz NOT NULL DEFAULT now(),
    loaded boolean NOT NULL DEFAULT false
);

-- ==== Stats ====

-- One row per person and UTC day on which they used the app. Unique: (person, day).
CREATE TABLE active_days (
    person bigint NOT NULL,
    area bigint NOT NULL,
    first_area bigint NOT NULL,  -- with `first_day`: where and when they signed up
    day date NOT NULL,
    first_day date NOT NULL,
    PRIMARY KEY (person, day)
);

CREATE INDEX active_days_away ON active_days (day) WHERE area <> first_area;

-- One row per figure, day and area; area 0 is everywhere. It names nobody, so an erasure leaves
-- it as it is. Unique: (area, day, figure).
CREATE TABLE daily_totals (
    area bigint NOT NULL,
    amount bigint NOT NULL,
    day date NOT NULL,
    figure text NOT NULL,
    PRIMARY KEY (area, day, figure)
) WITH (fillfactor = 80);

-- Amounts that have yet to be added to `daily_totals`.
CREATE TABLE new_totals (
    area bigint NOT NULL,
    amount bigint NOT NULL,
    day date NOT NULL,
    figure text NOT NULL
) WITH (vacuum_truncate = false);
