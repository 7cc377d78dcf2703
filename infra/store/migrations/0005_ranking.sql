-- One row per trained model, promoted or not. Nothing in it names a person.
CREATE TABLE models (
    version integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    trained_at timestamptz NOT NULL DEFAULT now(),
    artifact text NOT NULL,  -- models.model.Model.encode
    holdout text NOT NULL,  -- the same, fitted without its test swipes (models.training)
    card json NOT NULL  -- features, parameters, data versions, metrics and the verdict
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

CREATE FUNCTION place_boost() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.area := (SELECT area FROM profiles WHERE id = NEW.person);
    RETURN NEW;
END $$;

CREATE TRIGGER place BEFORE INSERT ON boosts FOR EACH ROW EXECUTE FUNCTION place_boost();
