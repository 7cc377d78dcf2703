-- name: formats
SET LOCAL datestyle = ISO; SET LOCAL timezone = UTC; SET LOCAL extra_float_digits = 1;

-- name: copy_out
-- The columns of infra.store.swipes.interface.CHANGE_COLUMNS.
COPY (
    SELECT swiper, target, revision, decision, swiped_at, nullif(client_time, 0), imported,
        model_version, arm, position, source, like_chance, like_back_chance
    FROM {rows} s WHERE swiped_at >= %s
) TO STDOUT (FORMAT csv);

-- name: copy_in
COPY {table} (swiper, target, swiped_at, decision, imported) FROM STDIN (FORMAT binary);

-- name: stage
CREATE TEMPORARY TABLE new_swipes (
    place integer GENERATED ALWAYS AS IDENTITY (MINVALUE 0 CACHE 10000),
    swiper bigint, target bigint, swiped_at timestamptz, decision smallint, imported boolean);

-- name: add_staged
-- Insert those that have no row. Returns their places, and those of exact repeats.
WITH inserted AS (
    INSERT INTO swipes (swiper, target, swiped_at, decision, imported)
    SELECT swiper, target, swiped_at, decision, imported FROM new_swipes ORDER BY place
    ON CONFLICT DO NOTHING RETURNING swiper, target)
SELECT
    ARRAY(SELECT place FROM new_swipes JOIN inserted USING (swiper, target)),
    ARRAY(SELECT place FROM new_swipes n WHERE (
        SELECT (decision, swiped_at) = (n.decision, n.swiped_at) FROM swipes
        WHERE (swiper, target) = (n.swiper, n.target)));

-- name: unstage
DROP TABLE new_swipes;
