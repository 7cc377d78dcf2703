-- name: count
SELECT count_activity(
    %(people)s::bigint[], ARRAY(SELECT date 'epoch' + unnest(%(days)s::integer[])),
    %(swipes_sum)s::integer[], %(likes_sum)s::integer[]);

-- name: parted
-- Those of these pairs whom a block or a ban has kept from matching.
SELECT DISTINCT low, high FROM unnest(%(ones)b::bigint[], %(others)b::bigint[]) given (a, b)
JOIN pairs ON (low, high) = (least(a, b), greatest(a, b))
WHERE state = 'none' AND parted_at(low, high) IS NOT NULL
ORDER BY low, high;
