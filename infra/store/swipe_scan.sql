-- name: pages
SELECT max(pg_relation_size(relid)) / current_setting('block_size')::int
FROM pg_partition_tree('swipes');

-- name: delete
-- In one range of pages of each partition.
DELETE FROM swipes WHERE ctid >= %(start)s::tid AND ctid < %(end)s::tid AND ({condition});
