-- name: lock_pairs
-- In the order in which all writers lock them. The update locks a row, and writes nothing.
INSERT INTO pairs (low, high)
SELECT * FROM unnest(%(low)b::bigint[], %(high)b::bigint[]) wanted (low, high) ORDER BY low, high
ON CONFLICT (low, high) DO UPDATE SET closed_at = NULL WHERE false;

-- name: pairs
SELECT array_agg(low), array_agg(high), array_agg(match_id), array_agg(last_seq),
    array_agg(state = 'none')
FROM unnest(%(low)b::bigint[], %(high)b::bigint[]) wanted (low, high) JOIN pairs USING (low, high);

-- name: stored
SELECT ARRAY(SELECT client_msg_id FROM messages WHERE match_id = ANY(%b::bigint[]) AND imported);

-- name: number
-- In DuckDB: the messages that are not stored yet, numbered on from their conversations' ends.
-- A message is known again by its people, time and text, and by which copy of those it is.
WITH named AS (
    SELECT *, 'imported-' || left(md5(concat_ws(
        ' ', sender, recipient, epoch_us(sent_at),
        row_number() OVER (PARTITION BY match_id, sent_at, sender, text ORDER BY line), text)), 16)
        AS client_msg_id
    FROM given JOIN pairs USING (low, high))
SELECT match_id,
    (last_seq + row_number() OVER (PARTITION BY match_id ORDER BY sent_at, line))::integer AS seq,
    sender, sent_at, client_msg_id, text, 'delivered' AS status, true AS imported, waits
FROM named ANTI JOIN known USING (client_msg_id)
ORDER BY match_id, seq;

-- name: settle
SELECT
    settle_history(%(match_id)b::bigint[], %(seq_max)b::integer[], %(sent_at_max)b::timestamptz[]),
    count_conversations(%(match_id)b::bigint[]);
