-- name: count_activity
-- `days` count from 1970.
SELECT count_activity(
    %(people)s::bigint[], ARRAY(SELECT DATE '1970-01-01' + unnest(%(days)s::int[])),
    %(swipes)s::int[], %(likes)s::int[]);

-- name: fold
-- Move some new rows into the totals. Area 0 holds the sum of all areas.
WITH taken AS (
    DELETE FROM new_totals WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM new_totals LIMIT %(limit)s FOR UPDATE SKIP LOCKED))
    RETURNING *
), added AS (
    INSERT INTO daily_totals AS t (area, day, figure, amount)
    SELECT coalesce(area, 0), day, figure, sum(amount) FROM taken
    GROUP BY GROUPING SETS ((area, day, figure), (day, figure))
    ORDER BY 1, 2, 3  -- so that two workers lock rows in one order
    ON CONFLICT (area, day, figure) DO UPDATE SET amount = t.amount + excluded.amount
)
SELECT count(*) AS moved FROM taken;

-- name: overall
SELECT day, 0 AS area, figure, sum(amount)::bigint FROM (
    SELECT day, figure, amount FROM daily_totals WHERE area = 0 AND day >= %(first_day)s
    UNION ALL
    SELECT day, figure, amount FROM new_totals WHERE day >= %(first_day)s) totals
GROUP BY day, figure;

-- name: by_area
SELECT day, area, figure, sum(amount)::bigint FROM (
    SELECT day, area, figure, amount FROM daily_totals WHERE area <> 0 AND day >= %(first_day)s
    UNION ALL
    SELECT day, area, figure, amount FROM new_totals WHERE day >= %(first_day)s) totals
GROUP BY day, area, figure;
