-- The daily totals. Whatever changes one appends a row to `new_totals`, so that no writer waits
-- for another. The worker moves those rows into `daily_totals`, and readers add up both.

CREATE FUNCTION utc_day(at timestamptz) RETURNS date LANGUAGE sql IMMUTABLE AS $$
    SELECT (at AT TIME ZONE 'UTC')::date
$$;

-- What one person's active day adds to. Retention belongs to the day and place of their sign-up.
CREATE FUNCTION figures_of(d active_days) RETURNS TABLE (day date, area bigint, figure text)
LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM (VALUES
        (d.day, d.area, 'active'),
        (d.first_day, d.first_area, CASE d.day - d.first_day
            WHEN 0 THEN 'sign_ups'
            WHEN 1 THEN 'returned_1' WHEN 7 THEN 'returned_7' WHEN 30 THEN 'returned_30' END)
    ) figures (day, area, figure)
    WHERE figure IS NOT NULL
$$;

CREATE FUNCTION count_active_days() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO new_totals (day, area, figure, amount)
    SELECT f.*, count(*) FROM added d, figures_of(d) f GROUP BY f.day, f.area, f.figure;
    RETURN NULL;
END $$;

CREATE TRIGGER count AFTER INSERT ON active_days REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION count_active_days();

-- Add swipes and likes to the totals, and mark each of these people active on that day.
CREATE FUNCTION count_activity(people bigint[], days date[], swipes integer[], likes integer[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- One caller at a time: two could each wait for a day that the other had just marked.
    PERFORM pg_advisory_xact_lock(hashtext('matchdeck activity'));
    WITH known AS MATERIALIZED (  -- one look-up a person, however many days an import has
        SELECT g.*, p.*, coalesce(
            (SELECT area FROM active_days WHERE (person, day) = (g.person, p.first_day)), p.area
        ) AS first_area
        FROM (
            SELECT person, array_agg(place) AS places
            FROM unnest(people) WITH ORDINALITY listed (person, place) GROUP BY person) g,
        LATERAL (
            SELECT area, utc_day(created_at) AS first_day FROM profiles
            WHERE id = g.person AND status <> 'deleted' LIMIT 1) p
    ), given AS MATERIALIZED (
        SELECT person, area, first_day, first_area,
            days[place] AS day, swipes[place] AS swipes, likes[place] AS likes
        FROM known, unnest(places) place
    ), marked AS (
        INSERT INTO active_days (person, day, area, first_day, first_area)
        SELECT person, day, area, first_day, first_area FROM given ON CONFLICT DO NOTHING
    )
    INSERT INTO new_totals (day, area, figure, amount)
    SELECT day, area, figure, sum(amount)
    FROM given g, LATERAL (VALUES ('swipes', g.swipes), ('likes', g.likes)) f (figure, amount)
    WHERE amount <> 0 GROUP BY day, area, figure;
END $$;

-- A profile tells of two active days: its first and, if it was imported, its latest.
CREATE FUNCTION days_of(p profiles) RETURNS SETOF active_days LANGUAGE sql STABLE AS $$
    SELECT p.id, p.area, p.area, day, utc_day(p.created_at) FROM (VALUES
        (utc_day(p.created_at)), (nullif(utc_day(p.last_active_at), utc_day(p.created_at)))
    ) days (day)
    WHERE day IS NOT NULL
$$;

CREATE FUNCTION count_sign_ups() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO active_days SELECT d.* FROM added p, days_of(p) d ORDER BY d.person, d.day;
    RETURN NULL;
END $$;

CREATE TRIGGER count_sign_ups AFTER INSERT ON profiles REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION count_sign_ups();

-- A corrected file gave other dates. Take the person's days out of the totals, and count them
-- again from the true sign-up.
CREATE FUNCTION recount_person() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    days active_days[];
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('matchdeck activity'));
    WITH taken AS (DELETE FROM active_days d WHERE person = NEW.id RETURNING d)
    SELECT array_agg(d) INTO days FROM taken;
    INSERT INTO new_totals (day, area, figure, amount)
    SELECT f.*, -1 FROM unnest(days) d, figures_of(d) f;
    INSERT INTO active_days
    SELECT * FROM days_of(NEW)
    UNION ALL
    SELECT person, area, NEW.area, day, utc_day(NEW.created_at) FROM unnest(days)
    WHERE day <> first_day
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

CREATE TRIGGER recount AFTER UPDATE OF imported_revision ON profiles FOR EACH ROW
WHEN ((utc_day(OLD.created_at), utc_day(OLD.last_active_at))
    <> (utc_day(NEW.created_at), utc_day(NEW.last_active_at)))
EXECUTE FUNCTION recount_person();

-- A match counts on the day that it was made, and a conversation on the day of its first reply.
-- An import can change either day, and the count then moves.
CREATE FUNCTION count_match() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO new_totals (day, area, figure, amount)
    SELECT utc_day(at), area, figure, sum(amount) FROM (VALUES
        (OLD.matched_at, OLD.area, 'matches', -1), (NEW.matched_at, NEW.area, 'matches', 1),
        (OLD.first_reply_at, OLD.area, 'conversations', -1),
        (NEW.first_reply_at, NEW.area, 'conversations', 1)) changes (at, area, figure, amount)
    WHERE at IS NOT NULL AND area IS NOT NULL
    GROUP BY 1, 2, 3 HAVING sum(amount) <> 0;
    RETURN NULL;
END $$;

CREATE TRIGGER count AFTER INSERT OR UPDATE OF matched_at, first_reply_at, area ON pairs
FOR EACH ROW WHEN (NEW.matched_at IS NOT NULL) EXECUTE FUNCTION count_match();

-- A match takes place where one of its two people is at the time.
CREATE FUNCTION place_match() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.area := (SELECT area FROM profiles WHERE id = NEW.low AND status <> 'deleted');
    RETURN NEW;
END $$;

CREATE TRIGGER place BEFORE INSERT OR UPDATE OF matched_at ON pairs
FOR EACH ROW WHEN (NEW.matched_at IS NOT NULL AND NEW.area IS NULL) EXECUTE FUNCTION place_match();

-- The first delivered message from the second of the two makes a match a conversation.
CREATE FUNCTION mark_first_reply(message messages, reader bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE pairs SET first_reply_at = message.sent_at
    WHERE match_id = message.match_id AND first_reply_at IS NULL AND EXISTS (
        SELECT FROM messages
        WHERE (match_id, sender, status) = (pairs.match_id, reader, 'delivered'));
END $$;

-- For messages that were loaded in bulk: find each match's first reply, and the days on which its
-- people wrote. A repeat counts nothing twice.
CREATE FUNCTION count_conversations(matches bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    people bigint[];
    days date[];
BEGIN
    WITH written AS MATERIALIZED (
        SELECT match_id, w.* FROM unnest(matches) listed (match_id), LATERAL (
            SELECT sender, utc_day(sent_at) AS day, min(sent_at) AS at FROM messages
            WHERE match_id = listed.match_id AND status = 'delivered' GROUP BY 1, 2) w
    ), replies AS (
        SELECT match_id, max(at) AS at
        FROM (SELECT match_id, min(at) AS at FROM written GROUP BY match_id, sender) firsts
        GROUP BY match_id HAVING count(*) = 2
    ), replied AS (
        UPDATE pairs p SET first_reply_at = r.at FROM replies r
        WHERE p.match_id = r.match_id AND p.first_reply_at IS DISTINCT FROM r.at
    )
    SELECT array_agg(sender), array_agg(day) INTO people, days
    FROM (SELECT DISTINCT sender, day FROM written) active;
    PERFORM count_activity(people, days, '{}', '{}');
END $$;
