-- One row per person: what the batch publishes for live builds.
CREATE TABLE person_features (
    id bigint PRIMARY KEY,
    behaviour bytea,  -- little-endian float32s, laid out by features.behaviour
    demand real  -- expected matches offered to this person per run (models.allocation)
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
