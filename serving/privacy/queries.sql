-- name: hide
SELECT depart(%(person)s);

-- name: blank
-- Leave an id and nothing else. The subject is free from here on, to sign up as a new person.
WITH queued AS (
    INSERT INTO erasures (person) VALUES (%(person)s) ON CONFLICT DO NOTHING RETURNING person),
old AS (SELECT subject, photo_ids FROM profiles JOIN queued ON id = person),
remembered AS (
    INSERT INTO erased_subjects SELECT subject_hash(subject) FROM old
    ON CONFLICT DO NOTHING),
loosened AS (INSERT INTO loose_photos (photo_id) SELECT unnest(photo_ids) FROM old)
UPDATE profiles SET
    subject = gen_random_uuid(), name = '', birth_date = 'epoch', gender = 4, bio = '',
    interests = '{}', photo_ids = '{}', paused = false,
    interested_in = 7, age_min = 18, age_max = 18, max_distance_km = 2, required_interests = '{}',
    gender_label = NULL, attributes = '{}', filters = '{}', vector = NULL,
    cell = %(cell)s, area = %(area)s, lat = %(lat)s, lon = %(lon)s,
    created_at = now(), last_active_at = now()
WHERE id IN (SELECT person FROM queued);

-- name: export
-- Only what the person did or was shown; nothing that others did about them.
-- Swipes and messages are too many for one statement, and are read apart.
SELECT row_to_json(everything)::text AS json FROM (SELECT
    (SELECT row_to_json(t) FROM (
        SELECT p.subject, p.created_at, p.last_active_at, encode(p.vector, 'base64') AS vector,
            (SELECT since FROM sanctions WHERE (subject_hash, kind) = (hash, 'banned')) AS banned_at,
            (SELECT since FROM sanctions WHERE (subject_hash, kind) = (hash, 'suspended'))
                AS suspended_at,
            ARRAY(SELECT changed_at FROM gender_changes WHERE subject_hash = hash)
                AS gender_changed_at,
            ARRAY(SELECT value FROM held_content WHERE person = p.id AND NOT waiting)
                AS removed_texts,
            ARRAY(SELECT DISTINCT shown FROM sent_cards
                  WHERE sender_hash = hash AND sent_at >= p.created_at) AS sent_cards
        FROM profiles p, subject_hash(p.subject) hash WHERE p.id = %(person)s) t) AS account,
    ARRAY(SELECT t FROM (
        SELECT plan, until FROM subscriptions WHERE person = %(person)s) t) AS plans,
    ARRAY(SELECT t FROM (
        SELECT match_id::text, other::text AS user_id, matched_at
        FROM inbox WHERE person = %(person)s ORDER BY matched_at) t) AS matches,
    ARRAY(SELECT t FROM (
        SELECT named::text AS user_id, active, changed_at FROM subject_blocks
        WHERE blocker_hash = (SELECT subject_hash_of(%(person)s)) ORDER BY changed_at) t) AS blocks,
    ARRAY(SELECT t FROM (
        SELECT reported::text AS user_id, reason, details, created_at
        FROM reports WHERE reporter = %(person)s ORDER BY created_at) t) AS reports,
    ARRAY(SELECT t FROM (
        SELECT token, platform, registered_at
        FROM devices WHERE person = %(person)s ORDER BY registered_at) t) AS devices,
    ARRAY(SELECT t FROM (
        SELECT factor, expires_at
        FROM boosts WHERE person = %(person)s ORDER BY expires_at) t) AS boosts,
    ARRAY(SELECT t FROM (
        SELECT day, to_hex(area) AS area
        FROM active_days WHERE person = %(person)s ORDER BY day) t) AS active_days
) everything;

-- name: own_messages
-- A page of them, in the order of an index that skips the other person's.
SELECT i.match_id, m.* FROM inbox i, LATERAL (
    SELECT client_msg_id, text, sent_at, status FROM messages
    WHERE (match_id, sender) = (i.match_id, i.person)
        AND client_msg_id > CASE WHEN i.match_id = %(match_id)s THEN %(after)s ELSE '' END
    ORDER BY client_msg_id LIMIT %(limit)s) m
WHERE i.person = %(person)s AND i.match_id >= %(match_id)s
ORDER BY i.match_id, m.client_msg_id LIMIT %(limit)s;
