-- name: lock
SELECT gender, gender_label, attributes, filters FROM profiles
WHERE subject = %(subject)s FOR NO KEY UPDATE;

-- name: lock_by_id
SELECT gender, gender_label, attributes, filters FROM profiles
WHERE id = %(person)s FOR NO KEY UPDATE;

-- name: save
-- Create or edit. A null name or bio leaves the stored one. No row comes back for a subject who
-- is shut out, or for another birth date.
INSERT INTO profiles AS p (
    subject, name, birth_date, gender, bio, interests, cell, area, lat, lon,
    interested_in, age_min, age_max, max_distance_km, required_interests,
    gender_label, attributes, filters)
SELECT
    %(subject)s, coalesce(%(name)s, %(no_name)s), %(birth_date)s, %(gender)s,
    coalesce(%(bio)s, ''), %(interests)s, %(cell)s, %(area)s, %(lat)s, %(lon)s,
    %(interested_in)s, %(age_min)s, %(age_max)s, %(max_distance_km)s, %(required_interests)s,
    %(gender_label)s, %(attributes)s, %(filters)s
WHERE sanction_on(subject_hash(%(subject)s)) IS NULL
    OR EXISTS (SELECT FROM profiles WHERE subject = %(subject)s)
ON CONFLICT (subject) DO UPDATE SET
    (name, gender, bio, interests, cell, area, lat, lon, interested_in, age_min, age_max,
     max_distance_km, required_interests, gender_label, attributes, filters, last_active_at)
    = (coalesce(%(name)s, p.name), excluded.gender, coalesce(%(bio)s, p.bio), excluded.interests,
       excluded.cell, excluded.area, excluded.lat, excluded.lon, excluded.interested_in,
       excluded.age_min, excluded.age_max, excluded.max_distance_km, excluded.required_interests,
       excluded.gender_label, excluded.attributes, excluded.filters, now())
WHERE p.status = 'active' AND p.birth_date = excluded.birth_date
RETURNING id;

-- name: read
SELECT *,
    (SELECT coalesce(jsonb_object_agg(field, value), '{}') FROM held_content
     WHERE person = p.id AND waiting AND field <> 'photo') AS held_texts,
    ARRAY(SELECT value FROM held_content WHERE person = p.id AND waiting AND field = 'photo'
          ORDER BY held_at) AS held_photo_ids
FROM profiles p WHERE id = %(person)s AND status <> 'deleted';

-- name: set_preferences
UPDATE profiles SET
    (interested_in, age_min, age_max, max_distance_km, required_interests, filters)
    = (%(interested_in)s, %(age_min)s, %(age_max)s, %(max_distance_km)s, %(required_interests)s,
       %(filters)s)
WHERE id = %(person)s AND status = 'active';

-- name: move
UPDATE profiles SET (cell, area, lat, lon) = (%(cell)s, %(area)s, %(lat)s, %(lon)s)
WHERE id = %(person)s AND status = 'active' AND cell <> %(cell)s
RETURNING id;

-- name: set_paused
UPDATE profiles SET paused = %(paused)s
WHERE id = %(person)s AND status = 'active' AND paused <> %(paused)s;

-- name: match_card
SELECT {card} FROM profiles v, profiles c, pairs pair
WHERE v.id = %(viewer)s AND c.id = %(other)s
    AND (pair.low, pair.high) = (least(v.id, c.id), greatest(v.id, c.id)) AND pair.state = 'active';
