-- The revision that an import last wrote. While it is still the current one, nobody has touched
-- the profile since, and a corrected file may replace it.
ALTER TABLE profiles ADD COLUMN imported_revision bigint;

-- One row if this installation began as a demo: what it takes to generate the same people again.
CREATE TABLE demo (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    people integer NOT NULL,
    generated_at timestamptz NOT NULL DEFAULT now(),
    loaded boolean NOT NULL DEFAULT false
);
