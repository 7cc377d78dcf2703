-- The revision that an import last wrote. While it is still the current one, nobody has touched
-- the profile since, and a corrected file may replace it.
ALTER TABLE profiles ADD COLUMN imported_revision bigint;

-- One row per synthetic person: the only people whom the demo lets a visitor play.
CREATE TABLE demo_people (
    id bigint PRIMARY KEY
);
