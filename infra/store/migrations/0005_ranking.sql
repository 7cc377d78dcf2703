-- One row per stretch of time in which a person is shown more.
CREATE TABLE boosts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    person bigint NOT NULL,
    factor real NOT NULL CHECK (factor > 1),
    expires_at timestamptz NOT NULL
);

CREATE INDEX boosts_by_person ON boosts (person, expires_at);
