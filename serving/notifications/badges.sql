-- name: inbox
SELECT coalesce(sum(unread), 0) AS unread_messages, count(*) FILTER (WHERE unread = 0) AS new_matches
FROM (
    SELECT unread FROM inbox
    WHERE person = %(person)s AND other IS NOT NULL AND (unread > 0 OR last_seq = 0 AND NOT opened)
    ORDER BY active_at DESC LIMIT %(most)s) waiting;
