-- What Postgres decides about a swipe, whichever store then holds it.

-- One person's actions are taken one group at a time, so they have one order, and parallel
-- requests cannot overspend an allowance. The locks write nothing. Returns the group's time.
CREATE FUNCTION lock_swipers(people bigint[]) RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
    PERFORM give_up_locks_if_idle();
    PERFORM pg_advisory_xact_lock(person) FROM (SELECT DISTINCT unnest(people) ORDER BY 1) p (person);
    RETURN clock_timestamp();
END $$;

-- Lock the swipers of a group, and list the active ones with their plans. For each swipe,
-- `distances` has how far away its target is, or null if they are out of reach. A match that has
-- ended puts them out of reach as a block does, so that neither can tell which it was.
CREATE FUNCTION admit_swipes(
    swipers bigint[], targets bigint[],
    OUT at timestamptz, OUT active bigint[], OUT plans text[], OUT distances smallint[]
) LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    at := lock_swipers(swipers);
    WITH v AS MATERIALIZED (
        SELECT id, x, y, z FROM profiles WHERE id = ANY(swipers) AND status = 'active')
    SELECT ARRAY(SELECT id FROM v), ARRAY(  -- few have a plan, and a probe costs less than a call
        SELECT (SELECT plan_of(person) FROM subscriptions WHERE person = v.id) FROM v
    ), ARRAY(
        SELECT (
            SELECT greatest(1, round(km_between(v.x, v.y, v.z, c.x, c.y, c.z))) FROM profiles c
            WHERE c.id = target AND c.visible AND swiper <> target AND v.id IS NOT NULL
                AND NOT EXISTS (
                    SELECT FROM separated WHERE (person, other) = (swiper, target) OFFSET 0)
                AND NOT EXISTS (
                    SELECT FROM pairs
                    WHERE (low, high) = (least(swiper, target), greatest(swiper, target))
                        AND state = 'closed'))
        FROM unnest(swipers, targets) WITH ORDINALITY s (swiper, target, place)
        LEFT JOIN v ON v.id = swiper ORDER BY place)
    INTO active, plans, distances;
END $$;

-- Take the locks for an undo. No row if the other person does not exist. It gives up on a long
-- lock, since a group with a swipe of the actor's may be waiting behind it.
CREATE FUNCTION admit_undo(actor bigint, other bigint)
RETURNS TABLE (at timestamptz, has_matched boolean, is_in_reach boolean) LANGUAGE plpgsql
SET lock_timeout = '1s' AS $$
BEGIN
    at := lock_swipers(ARRAY[actor]);
    SELECT visible AND NOT is_blocked(actor, other) INTO is_in_reach
    FROM profiles WHERE id = other AND id <> actor AND status <> 'deleted';
    IF FOUND THEN
        has_matched := (lock_pair(actor, other)).state <> 'none';
        RETURN NEXT;
    END IF;
END $$;

-- Those of the likers who are in the viewer's reach, suit the viewer's own preferences, and never
-- matched them. Distance is left out: by narrowing it, the viewer could follow a liker's moves.
--
-- A viewer who may only count them must have no way to move the count and see whom that took off.
-- So their preferences play no part, all of a day's blocks tell at once when the day ends, and
-- lifting one after that changes nothing.
CREATE FUNCTION showable_likers(viewer bigint, likers bigint[], only_counted boolean)
RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    v profiles := (SELECT p FROM profiles p WHERE id = viewer);
    today timestamptz := date_trunc('day', now(), 'UTC');
BEGIN
    RETURN ARRAY(
        SELECT liker FROM unnest(likers) liker, LATERAL (
            SELECT FROM profiles c
            WHERE c.id = liker AND c.visible
                AND (only_counted OR c.gender & v.interested_in <> 0
                    AND age_today(c.birth_date) BETWEEN v.age_min AND v.age_max
                    AND c.interests @> v.required_interests AND c.traits && ALL (v.wanted))
                AND NOT EXISTS (
                    SELECT FROM blocks WHERE (blocker, blocked) = (c.id, viewer) AND active OFFSET 0)
                AND NOT EXISTS (
                    SELECT FROM blocks b WHERE (blocker, blocked) = (viewer, c.id)
                        AND CASE WHEN only_counted THEN least(b.created_at, changed_at) < today
                            ELSE active END OFFSET 0)
                AND NOT EXISTS (
                    SELECT FROM pairs
                    WHERE (low, high) = (least(viewer, c.id), greatest(viewer, c.id))
                        AND state <> 'none' OFFSET 0)
            OFFSET 0) suitable);
END $$;
