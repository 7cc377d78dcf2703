-- What a person shows to others, and how it gets there. Each writer of `held_content` locks the
-- profile first.

-- All of it but the photos. A report copies it, a deletion keeps it for a while, new texts are
-- compared with it, and a moderator reads it.
CREATE FUNCTION shown(p profiles) RETURNS jsonb LANGUAGE sql STABLE
RETURN jsonb_build_object(
    'name', p.name, 'age', age_today(p.birth_date), 'bio', p.bio, 'interests', p.interests,
    'attributes', p.attributes);

-- Put a text on a profile, under its path in `shown`, as `bio` or `attributes.x`; or add a photo.
CREATE FUNCTION show_content(person bigint, field text, value text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    attribute text := nullif(split_part(field, '.', 2), '');
BEGIN
    UPDATE profiles SET
        attributes = CASE
            WHEN attribute IS NULL THEN attributes
            WHEN value = '' THEN attributes - attribute
            ELSE attributes || jsonb_build_object(attribute, value) END,
        name = CASE field WHEN 'name' THEN value ELSE name END,
        bio = CASE field WHEN 'bio' THEN value ELSE bio END,
        photo_ids = CASE field WHEN 'photo' THEN photo_ids || value ELSE photo_ids END
    WHERE id = person AND status <> 'deleted';
END $$;

-- A moderator's removal of a text. It is remembered, so that sending it again does not show it.
-- Returns whether there was one.
CREATE FUNCTION remove_text(owner bigint, text_name text, blank text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    old text;
BEGIN
    SELECT shown(p) #>> string_to_array(text_name, '.') INTO old FROM profiles p
    WHERE id = owner AND status <> 'deleted' FOR NO KEY UPDATE;
    IF coalesce(old, blank) = blank THEN
        RETURN false;
    END IF;
    INSERT INTO held_content (person, field, value, reason, waiting)
    VALUES (owner, text_name, old, 'removed', false);
    PERFORM show_content(owner, text_name, blank);
    RETURN true;
END $$;

-- Settle what was held. Returns its owner and field, or nothing if it no longer waits.
CREATE FUNCTION review_content(held_id bigint, passes boolean)
RETURNS TABLE (owner bigint, reviewed text) LANGUAGE plpgsql AS $$
DECLARE
    held held_content;
BEGIN
    PERFORM FROM profiles WHERE id = (SELECT person FROM held_content WHERE id = held_id)
    FOR NO KEY UPDATE;
    UPDATE held_content SET waiting = false WHERE id = held_id AND waiting RETURNING * INTO held;
    IF NOT FOUND THEN
        RETURN;
    ELSIF passes THEN
        PERFORM show_content(held.person, held.field, held.value);
    ELSIF held.field = 'photo' THEN
        INSERT INTO loose_photos (photo_id) VALUES (held.value);
    END IF;
    IF passes OR held.field = 'photo' THEN  -- only a rejected text is remembered
        DELETE FROM held_content WHERE id = held_id;
    END IF;
    RETURN QUERY SELECT held.person, held.field;
END $$;

-- Shown and held together.
CREATE FUNCTION photo_count(p profiles) RETURNS bigint LANGUAGE sql STABLE
RETURN cardinality(p.photo_ids)
    + (SELECT count(*) FROM held_content WHERE person = p.id AND waiting AND field = 'photo');

-- Show an uploaded photo, or hold it if there is a reason. False if there is no room.
CREATE FUNCTION attach_photo(owner bigint, photo text, held_for text, most integer) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    p profiles;
BEGIN
    SELECT * INTO p FROM profiles WHERE id = owner AND status = 'active' FOR NO KEY UPDATE;
    IF NOT FOUND OR photo_count(p) >= most THEN
        RETURN false;
    ELSIF held_for IS NULL THEN
        PERFORM show_content(owner, 'photo', photo);
    ELSE
        INSERT INTO held_content (person, field, value, reason)
        VALUES (owner, 'photo', photo, held_for);
    END IF;
    DELETE FROM loose_photos WHERE photo_id = photo;
    RETURN true;
END $$;

-- Take a photo, shown or held, from its owner. False if it is not theirs.
CREATE FUNCTION detach_photo(owner bigint, photo text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM profiles WHERE id = owner FOR NO KEY UPDATE;
    UPDATE profiles SET photo_ids = array_remove(photo_ids, photo)
    WHERE id = owner AND photo = ANY(photo_ids);
    IF NOT FOUND THEN
        DELETE FROM held_content WHERE (person, waiting, field, value) = (owner, true, 'photo', photo);
    END IF;
    IF FOUND THEN
        INSERT INTO loose_photos (photo_id) VALUES (photo);
    END IF;
    RETURN FOUND;
END $$;
