ALTER TABLE profiles ADD COLUMN imported_revision bigint;

CREATE TABLE demo (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    people integer NOT NULL,
    generated_at timestamptz NOT NULL DEFAULT now(),
    loaded boolean NOT NULL DEFAULT false
);
