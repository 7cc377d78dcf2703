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

-- Match many pairs in one call. Each commits alone, so that no live writer can deadlock with
-- the import or wait for it; the caller's next ordinary commit makes them all durable.
CREATE PROCEDURE match_imported(lows bigint[], highs bigint[], INOUT made integer)
LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..cardinality(lows) LOOP
        SET LOCAL synchronous_commit = off;
        SET LOCAL plan_cache_mode = force_generic_plan;  -- planning would cost as much as the work
        made := made + (make_match(lows[i], highs[i]) IS NOT NULL)::int;
        COMMIT;
    END LOOP;
END $$;
