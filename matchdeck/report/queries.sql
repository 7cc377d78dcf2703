-- name: experiment
-- The one with this number, or the latest.
SELECT id, control, version, share, started_at, stopped_at FROM experiments
WHERE id = coalesce(%(number)s::numeric, id) ORDER BY id DESC LIMIT 1

-- name: viewers
-- One row per person who swiped during the experiment. A match counts for them if they gave
-- their like during it, and it was answered before the end. The last two columns count their
-- swipes by the arm that was recorded with the card.
SELECT
    s.swiper,
    count(p.matched_at),
    count(*) FILTER (WHERE s.decision >= 2),
    count(*),
    count(*) FILTER (WHERE s.arm = 0),
    count(*) FILTER (WHERE s.arm = 1)
FROM swipes s
LEFT JOIN pairs p ON s.decision >= 2
    AND (p.low, p.high) = (least(s.swiper, s.target), greatest(s.swiper, s.target))
    AND p.matched_at >= %(started_at)s AND p.matched_at < coalesce(%(stopped_at)s, now())
WHERE s.decision > 0 AND NOT s.imported
    AND s.swiped_at >= %(started_at)s AND s.swiped_at < coalesce(%(stopped_at)s, now())
GROUP BY s.swiper

-- name: exposure
-- Ids are random, so the first by id are a fair sample.
SELECT f.behaviour, coalesce(f.demand, 0)
FROM profiles p LEFT JOIN person_features f USING (id)
WHERE p.visible ORDER BY id LIMIT 20000
