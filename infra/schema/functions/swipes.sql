-- A swipe on a card that has a row already. Returns the decision that stands: the first one,
-- unless that was undone before this one was made. With no `client_time`, it was made just now.
CREATE FUNCTION swipe_again(new swipes) RETURNS smallint LANGUAGE plpgsql AS $$
DECLARE
    old swipes;
BEGIN
    SELECT * INTO old FROM swipes WHERE (swiper, target) = (new.swiper, new.target)
    FOR NO KEY UPDATE;
    IF old.decision = 0 AND (new.client_time IS NULL OR new.client_time > old.client_time) THEN
        UPDATE swipes SET
            decision = new.decision, revision = revision + 1, xid = pg_current_xact_id(),
            client_time = coalesce(new.client_time, client_time + 1), swiped_at = now(),
            model_version = new.model_version, arm = new.arm, position = new.position,
            source = new.source
        WHERE (swiper, target) = (new.swiper, new.target);
        RETURN new.decision;
    ELSIF old.decision = new.decision AND new.client_time > old.client_time THEN
        -- Swiped, undone and swiped the same way again, with the undo still on its way.
        UPDATE swipes SET client_time = new.client_time
        WHERE (swiper, target) = (new.swiper, new.target);
    END IF;
    RETURN old.decision;
END $$;

-- Store a group of swipes, given as columns in order of arrival. Returns only those with
-- something to report, by their place from 1: a refusal, a decision that stood already, or a
-- committed like the other way. The plan is pinned, since it is cached while the table grows.
CREATE FUNCTION record_swipes(
    swipers bigint[], targets bigint[], decisions smallint[], client_times bigint[],
    model_versions integer[], arms smallint[], positions smallint[], sources smallint[]
) RETURNS TABLE (place integer, refusal text, standing smallint, liked_back boolean)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    s record;
BEGIN
    FOR s IN
        WITH checked AS MATERIALIZED (
            SELECT *, n = min(n) OVER (PARTITION BY swiper, target) AS is_first,
                CASE
                    WHEN (SELECT status FROM profiles WHERE id = g.swiper)
                        IS DISTINCT FROM 'active' THEN 'inactive'
                    WHEN (SELECT visible FROM profiles WHERE id = g.target) IS NOT TRUE
                        OR EXISTS (
                            SELECT FROM separated WHERE (person, other) = (swiper, target) OFFSET 0)
                        OR swiper = target THEN 'not_found'
                END AS refused
            FROM unnest(swipers, targets, decisions, client_times, model_versions, arms, positions,
                sources) WITH ORDINALITY
                g (swiper, target, decision, client_time, model_version, arm, position, source, n)
        ), inserted AS (
            INSERT INTO swipes (
                swiper, target, decision, client_time, model_version, arm, position, source)
            SELECT swiper, target, decision, coalesce(client_time, 0), model_version, arm,
                position, source
            FROM checked WHERE is_first AND refused IS NULL
            ORDER BY swiper, target  -- two groups that share keys must meet them in one order
            ON CONFLICT DO NOTHING
            RETURNING swiper, target
        ), judged AS MATERIALIZED (
            SELECT c.*, CASE WHEN decision >= 2 OR NOT is_new THEN (
                SELECT back.decision >= 2 FROM swipes back
                WHERE (back.swiper, back.target) = (c.target, c.swiper)) END AS is_liked_back
            FROM (
                SELECT *, is_first AND (swiper, target) IN (TABLE inserted) AS is_new
                FROM checked OFFSET 0) c
        )
        SELECT * FROM judged WHERE is_liked_back OR NOT is_new ORDER BY swiper, target, n
    LOOP
        place := s.n;
        refusal := s.refused;
        liked_back := s.is_liked_back IS TRUE;
        standing := s.decision;
        IF refusal IS NULL AND NOT s.is_new THEN
            standing := swipe_again(jsonb_populate_record(NULL::swipes, to_jsonb(s)));
            refusal := CASE WHEN standing IS NULL THEN 'not_found' END;  -- erased meanwhile
        END IF;
        RETURN NEXT;
    END LOOP;
END $$;

-- Undo a swipe, unless it made a match. The tombstone keeps the undo's time, so that a late
-- retry of the swipe loses to it; an undo that overtakes its swipe leaves one too.
CREATE FUNCTION undo_swipe(
    actor bigint, other bigint, undone_at bigint, OUT refusal text, OUT standing smallint
) LANGUAGE plpgsql AS $$
DECLARE
    swipe swipes;
BEGIN
    IF NOT EXISTS (SELECT FROM profiles WHERE id = other AND id <> actor AND visible)
        OR is_blocked(actor, other)
    THEN
        refusal := 'not_found';
        RETURN;
    END IF;
    IF (lock_pair(actor, other)).state <> 'none' THEN
        refusal := 'already_matched';
        RETURN;
    END IF;
    IF undone_at IS NOT NULL THEN
        INSERT INTO swipes (swiper, target, decision, client_time)
        VALUES (actor, other, 0, undone_at) ON CONFLICT DO NOTHING;
    END IF;
    SELECT * INTO swipe FROM swipes WHERE (swiper, target) = (actor, other) FOR NO KEY UPDATE;
    standing := CASE WHEN undone_at < swipe.client_time THEN swipe.decision ELSE 0 END;
    IF standing <> swipe.decision THEN
        UPDATE swipes SET
            decision = 0, revision = revision + 1, xid = pg_current_xact_id(), swiped_at = now(),
            client_time = greatest(client_time, undone_at), imported = false
        WHERE (swiper, target) = (actor, other);
    ELSIF undone_at > swipe.client_time THEN
        UPDATE swipes SET client_time = undone_at WHERE (swiper, target) = (actor, other);
    END IF;
END $$;
