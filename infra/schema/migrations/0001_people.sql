CREATE TABLE profiles (
    id bigint PRIMARY KEY DEFAULT random_id(),
    subject text NOT NULL UNIQUE,
    status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'banned', 'deleted')),
    paused boolean NOT NULL DEFAULT false,
    visible boolean GENERATED ALWAYS AS (status = 'active' AND NOT paused) STORED,

    name text NOT NULL,
    birth_date date NOT NULL,
    gender smallint NOT NULL CHECK (gender IN (1, 2, 4)),
    bio text NOT NULL DEFAULT '',
    interests text[] NOT NULL DEFAULT '{}',
    photo_ids text[] NOT NULL DEFAULT '{}',

    interested_in smallint NOT NULL CHECK (interested_in BETWEEN 1 AND 7),
    age_min smallint NOT NULL,
    age_max smallint NOT NULL CHECK (age_max >= age_min),
    max_distance_km smallint NOT NULL CHECK (max_distance_km BETWEEN 2 AND 160),
    required_interests text[] NOT NULL DEFAULT '{}',
    interest_codes bytea GENERATED ALWAYS AS (interest_codes(interests)) STORED,
    required_codes bytea GENERATED ALWAYS AS (interest_codes(required_interests)) STORED,

    cell bigint NOT NULL,
    area bigint NOT NULL,
    lat double precision NOT NULL,
    lon double precision NOT NULL,
    x double precision GENERATED ALWAYS AS (cos(radians(lat)) * cos(radians(lon))) STORED,
    y double precision GENERATED ALWAYS AS (cos(radians(lat)) * sin(radians(lon))) STORED,
    z double precision GENERATED ALWAYS AS (sin(radians(lat))) STORED,

    version integer NOT NULL DEFAULT 1,
    revision bigint NOT NULL DEFAULT 1,
    created_at timestamptz NOT NULL DEFAULT now(),
    last_active_at timestamptz NOT NULL DEFAULT now(),
    xid xid8 NOT NULL DEFAULT pg_current_xact_id()
) WITH (fillfactor = 90);

CREATE INDEX profiles_changes ON profiles (xid);

CREATE TABLE blocks (
    blocker bigint NOT NULL,
    blocked bigint NOT NULL,
    active boolean NOT NULL DEFAULT true,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    PRIMARY KEY (blocker, blocked)
);

CREATE INDEX blocks_by_blocked ON blocks (blocked, blocker);
CREATE INDEX blocks_changes ON blocks (xid);
