CREATE TABLE models (
    version integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    trained_at timestamptz NOT NULL DEFAULT now(),
    artifact text NOT NULL,
    holdout text NOT NULL,
    card json NOT NULL
);

CREATE TABLE promotions (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    version integer NOT NULL REFERENCES models,
    promoted_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    rolled_back_at timestamptz
);

CREATE TABLE experiments (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    control integer NOT NULL,
    version integer NOT NULL REFERENCES models,
    share double precision NOT NULL CHECK (share > 0 AND share < 1),
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    stopped_at timestamptz
);

CREATE UNIQUE INDEX experiments_one_at_a_time ON experiments ((true)) WHERE stopped_at IS NULL;

CREATE TABLE boosts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    person bigint NOT NULL,
    area bigint,
    factor real NOT NULL CHECK (factor > 1),
    expires_at timestamptz NOT NULL
);

CREATE INDEX boosts_by_person ON boosts (person, expires_at);
CREATE INDEX boosts_running ON boosts (area, expires_at);
