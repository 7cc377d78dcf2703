-- One row per day for which first impressions were fitted, on what was known by its end.
-- Nothing in it names a person.
CREATE TABLE impressions (
    day integer PRIMARY KEY,  -- since 1970
    inputs text NOT NULL,  -- the versions of the Delta tables that it was fitted on
    weights bytea NOT NULL,  -- features.impressions.Impressions.encode
    fitted_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
