CREATE TABLE person_features (
    id bigint PRIMARY KEY,
    behaviour bytea,
    demand real
);

CREATE TABLE job_runs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job text NOT NULL,
    state text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'succeeded', 'failed')),
    as_of timestamptz NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    inputs jsonb NOT NULL DEFAULT '{}',
    counts jsonb NOT NULL DEFAULT '{}',
    error text
);

CREATE INDEX job_runs_latest ON job_runs (job, id);

CREATE TABLE tiles (
    tile integer PRIMARY KEY,
    areas bigint[] NOT NULL,
    viewers integer NOT NULL,
    candidates integer NOT NULL,
    work double precision NOT NULL
);
