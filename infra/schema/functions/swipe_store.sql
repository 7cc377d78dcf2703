-- The Postgres swipe store's hot statements (infra/store/swipes/postgres). They are functions so
-- that their plans can be pinned: a plan is cached while the table grows from nothing.

-- Add likes to what their swipers have given today.
CREATE FUNCTION count_given(swipers bigint[], decisions smallint[], at timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO likes_given AS g (person, day, likes, supers)
    SELECT swiper, utc_day(at),
        count(*) FILTER (WHERE NOT is_super(decision)), count(*) FILTER (WHERE is_super(decision))
    FROM unnest(swipers, decisions) s (swiper, decision) WHERE is_like(decision)
    GROUP BY swiper ORDER BY swiper
    ON CONFLICT (person) DO UPDATE SET
        day = excluded.day,
        likes = excluded.likes + CASE WHEN g.day = excluded.day THEN g.likes ELSE 0 END,
        supers = excluded.supers + CASE WHEN g.day = excluded.day THEN g.supers ELSE 0 END;
END $$;

-- Insert swipes, given as columns, where their cards have no row. Returns only those with
-- something to report: those that were not inserted, and likes that are returned.
CREATE FUNCTION insert_swipes(
    at timestamptz, swipers bigint[], targets bigint[], decisions smallint[],
    client_times bigint[], distances smallint[], model_versions integer[], arms smallint[],
    positions smallint[], sources smallint[], like_chances real[], like_back_chances real[]
) RETURNS TABLE (who bigint, whom bigint, is_inserted boolean) LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH inserted AS (
        INSERT INTO swipes (
            swiped_at, swiper, target, decision, client_time, distance_km, model_version, arm,
            position, source, like_chance, like_back_chance)
        SELECT at, * FROM unnest(
            swipers, targets, decisions, client_times, distances, model_versions, arms, positions,
            sources, like_chances, like_back_chances)
        ORDER BY 2, 3  -- two writers that share keys must meet them in one order
        ON CONFLICT DO NOTHING
        RETURNING swiper, target, decision
    ), counted AS MATERIALIZED (
        SELECT count_given(array_agg(swiper), array_agg(decision), at) FROM inserted
        WHERE is_like(decision)
    )
    SELECT swiper, target, true FROM counted, inserted i
    WHERE is_like(decision)
        AND (SELECT is_like(decision) FROM swipes WHERE (swiper, target) = (i.target, i.swiper))
    UNION ALL
    SELECT swiper, target, false FROM counted, unnest(swipers, targets) given (swiper, target)
    WHERE (swiper, target) NOT IN (SELECT swiper, target FROM inserted);
END $$;

CREATE FUNCTION standing_swipes(swipers bigint[], targets bigint[]) RETURNS TABLE (
    swiper bigint, target bigint, decision smallint, swiped_at timestamptz, client_time bigint,
    replaced_time bigint, revision integer, imported boolean, distance_km smallint
) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY SELECT found.* FROM unnest(swipers, targets) asked (who, whom), LATERAL (
        SELECT s.swiper, s.target, s.decision, s.swiped_at, s.client_time, s.replaced_time,
            s.revision, s.imported, s.distance_km
        FROM swipes s WHERE (s.swiper, s.target) = (who, whom) OFFSET 0) found;
END $$;

CREATE FUNCTION glance_at_swipes(
    person bigint, others bigint[], since timestamptz, OUT decided bigint[], OUT has_news boolean
) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    -- The subquery keeps this a probe for each: as a filter, it would read all of their swipes.
    decided := ARRAY(SELECT other FROM unnest(others) other WHERE (
        SELECT NOT is_undone(decision) FROM swipes WHERE (swiper, target) = (person, other)));
    has_news := since IS NOT NULL AND (
        EXISTS (
            SELECT FROM swipes
            WHERE target = person AND is_like(decision) AND NOT answered AND swiped_at > since)
        OR EXISTS (
            SELECT FROM swipes
            WHERE swiper = person AND is_undone(decision) AND swiped_at > since));
END $$;

-- Both halves are read from indexes alone.
CREATE FUNCTION decided_by(person bigint) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN ARRAY(SELECT target FROM swipes WHERE swiper = person AND target NOT IN (
        SELECT target FROM swipes WHERE swiper = person AND is_undone(decision)));
END $$;

CREATE FUNCTION latest_swipes(person bigint, most integer)
RETURNS TABLE (target bigint, decision smallint, swiped_at timestamptz) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM (
        SELECT s.target, s.decision, s.swiped_at FROM swipes s
        WHERE s.swiper = person AND NOT s.imported ORDER BY s.swiped_at DESC LIMIT most) l
    WHERE NOT is_undone(l.decision);
END $$;

CREATE FUNCTION undone_since(person bigint, since timestamptz, most integer)
RETURNS TABLE (target bigint, decision smallint, swiped_at timestamptz) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    RETURN QUERY SELECT s.target, s.decision, s.swiped_at FROM swipes s
    WHERE s.swiper = person AND is_undone(s.decision) AND s.swiped_at > since
    ORDER BY s.swiped_at DESC LIMIT most;
END $$;

-- `answered` only spares the work of looking: it is set a moment after the answer. The query is
-- written out for each of its two indexes, since a plan that is kept can use only one.
CREATE FUNCTION waiting_likes(
    person bigint, since timestamptz, before timestamptz, before_swiper bigint,
    supers_only boolean, most integer
) RETURNS TABLE (swiper bigint, decision smallint, swiped_at timestamptz, distance_km smallint)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    IF supers_only THEN
        RETURN QUERY SELECT s.swiper, s.decision, s.swiped_at, s.distance_km FROM swipes s
        WHERE s.target = person AND is_super(s.decision) AND NOT s.answered
            AND s.swiped_at > since AND (s.swiped_at, s.swiper) < (before, before_swiper)
            AND (SELECT NOT is_undone(answer.decision) FROM swipes answer
                 WHERE (answer.swiper, answer.target) = (person, s.swiper)) IS NOT TRUE
        ORDER BY s.swiped_at DESC, s.swiper DESC LIMIT most;
    ELSE
        RETURN QUERY SELECT s.swiper, s.decision, s.swiped_at, s.distance_km FROM swipes s
        WHERE s.target = person AND is_like(s.decision) AND NOT s.answered
            AND s.swiped_at > since AND (s.swiped_at, s.swiper) < (before, before_swiper)
            AND (SELECT NOT is_undone(answer.decision) FROM swipes answer
                 WHERE (answer.swiper, answer.target) = (person, s.swiper)) IS NOT TRUE
        ORDER BY s.swiped_at DESC, s.swiper DESC LIMIT most;
    END IF;
END $$;

-- Mark likes as answered. Each answer is held meanwhile, so an undo of it either came first and
-- is seen here, or waits and then clears the mark. A row that is in use is left unmarked.
CREATE FUNCTION mark_answered(swipers bigint[], targets bigint[]) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_hashjoin = off
SET enable_mergejoin = off SET jit = off AS $$
BEGIN
    SELECT array_agg(who), array_agg(whom) INTO swipers, targets
    FROM (SELECT DISTINCT * FROM unnest(swipers, targets)) liked (who, whom),
    LATERAL (
        SELECT FROM swipes WHERE (swiper, target) = (whom, who) AND NOT is_undone(decision)
        FOR SHARE SKIP LOCKED) answer,
    LATERAL (
        SELECT FROM swipes WHERE (swiper, target) = (who, whom) AND NOT answered
        FOR NO KEY UPDATE SKIP LOCKED) unmarked;
    UPDATE swipes SET answered = true FROM unnest(swipers, targets) held (who, whom)
    WHERE (swiper, target) = (who, whom);
END $$;
