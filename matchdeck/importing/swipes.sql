-- name: parted
-- Those of these pairs whom a block or a ban has kept from matching.
SELECT DISTINCT low, high FROM unnest(%(ones)b::bigint[], %(others)b::bigint[]) given (a, b)
JOIN pairs ON (low, high) = (least(a, b), greatest(a, b))
WHERE state = 'none' AND parted_at(low, high) IS NOT NULL
ORDER BY low, high;
