-- {own} lists the columns that a person or a moderator can edit. Of a profile in which any was
-- edited here, they all stand. See changed_here().

-- name: stage
-- A null is a column that the file lacks, or a time that it leaves empty.
CREATE TEMPORARY TABLE given ON COMMIT DROP AS
SELECT id, subject, {own}, last_active_at, paused, imported_plan AS plan FROM profiles LIMIT 0;

-- name: lock
-- Until the commit, none of them can sign up, be deleted or banned, or edit their profile.
SELECT lock_subjects(ARRAY(SELECT subject_hash(subject) FROM given));
SELECT FROM profiles WHERE subject IN (SELECT subject FROM given) ORDER BY id FOR NO KEY UPDATE;

-- name: drop_erased
DELETE FROM given g
WHERE EXISTS (SELECT FROM erased_subjects WHERE subject_hash = subject_hash(g.subject));

-- name: drop_underage
-- An account takes on a ban or a suspension, but these may not have one at all.
DELETE FROM given g
WHERE NOT EXISTS (SELECT FROM profiles WHERE subject = g.subject) AND EXISTS (
    SELECT FROM sanctions
    WHERE (subject_hash, kind) = (subject_hash(g.subject), 'underage') AND until > now());

-- name: fill_in
-- For those who have a profile: what the file does not say is as it is stored.
UPDATE given g SET
    id = p.id,
    bio = coalesce(g.bio, p.bio),
    interests = coalesce(g.interests, p.interests),
    required_interests = coalesce(g.required_interests, p.required_interests),
    attributes = jsonb_strip_nulls(p.attributes || g.attributes),
    filters = jsonb_strip_nulls(p.filters || g.filters),
    created_at = coalesce(g.created_at, p.created_at),
    last_active_at = CASE WHEN 'activity' = ANY(changed_here(p))
        THEN greatest(g.last_active_at, p.last_active_at)
        ELSE coalesce(g.last_active_at, p.last_active_at) END,
    paused = coalesce(g.paused, p.paused)
FROM profiles p WHERE p.subject = g.subject;

-- name: correct_profiles
UPDATE profiles p
SET ({own}, last_active_at, imported_revision) = ({given}, g.last_active_at, p.revision + 1)
FROM given g
WHERE p.id = g.id AND 'profile' <> ALL(changed_here(p)) AND p.status = 'active'
    AND ({given}, g.last_active_at) IS DISTINCT FROM ({stored}, p.last_active_at)
RETURNING p.id;

-- name: correct_pauses
-- An edit to a profile must not keep on show someone who has paused in the old app.
UPDATE profiles p SET paused = g.paused, imported_revision = p.revision + 1 FROM given g
WHERE p.id = g.id AND 'pause' <> ALL(changed_here(p)) AND p.paused <> g.paused
RETURNING p.id;

-- name: correct_plans
-- Unless the plan that they have is not the one that was imported.
WITH corrected AS (
    UPDATE profiles p SET imported_plan = nullif(g.plan, %(free)s) FROM given g
    WHERE p.id = g.id AND p.imported_revision IS NOT NULL
        AND g.plan <> coalesce(p.imported_plan, %(free)s)
        AND coalesce(plan_of(p.id), %(free)s) = coalesce(p.imported_plan, %(free)s)
    RETURNING p.id, g.plan
), ended AS (
    DELETE FROM subscriptions WHERE person IN (SELECT id FROM corrected WHERE plan = %(free)s)
), begun AS (
    INSERT INTO subscriptions (person, plan) SELECT * FROM corrected WHERE plan <> %(free)s
    ON CONFLICT (person) DO UPDATE SET plan = excluded.plan, until = NULL)
SELECT id FROM corrected;

-- name: still_differ
SELECT id FROM given g JOIN profiles p USING (id)
WHERE ({given}, g.paused) IS DISTINCT FROM ({stored}, p.paused)
    OR g.plan <> coalesce(plan_of(id), %(free)s);

-- name: add
-- A trigger gives each the bans and blocks of their subject.
WITH added AS (
    INSERT INTO profiles (
        subject, name, birth_date, gender, gender_label, interested_in, age_min, age_max,
        max_distance_km, cell, area, lat, lon, bio, interests, required_interests, attributes,
        filters, created_at, last_active_at, paused, imported_plan, imported_revision)
    SELECT
        subject, name, birth_date, gender, gender_label, interested_in, age_min, age_max,
        max_distance_km, cell, area, lat, lon, coalesce(bio, ''), coalesce(interests, '{{}}'),
        coalesce(required_interests, '{{}}'), jsonb_strip_nulls(attributes),
        jsonb_strip_nulls(filters), coalesce(created_at, last_active_at, now()),
        coalesce(last_active_at, now()), coalesce(paused, false), nullif(plan, %(free)s), 1
    FROM given WHERE id IS NULL
    RETURNING id, imported_plan)
INSERT INTO subscriptions (person, plan) SELECT * FROM added WHERE imported_plan IS NOT NULL;
