-- name: count
SELECT count_activity(
    %(people)s::bigint[], ARRAY(SELECT date 'epoch' + unnest(%(days)s::integer[])),
    %(swipes_sum)s::integer[], %(likes_sum)s::integer[]);
