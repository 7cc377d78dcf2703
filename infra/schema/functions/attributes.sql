-- An app's attributes and filters, encoded so that one rule serves any app file: a person passes
-- someone's filters if `traits && ALL (wanted)`. See features.traits.

CREATE FUNCTION trait(code bigint, value jsonb) RETURNS bigint LANGUAGE sql STABLE
RETURN (code << 41) + CASE jsonb_typeof(value)
    WHEN 'number' THEN (1::bigint << 40) + (value::numeric * 1000)::bigint
    ELSE ('x' || encode(sha256(convert_to(value #>> '{}', 'UTF8')), 'hex'))::bit(40)::bigint
END;

-- The search index holds a sketch of them: 8 lanes of 32 bits, a lane for each attribute with a
-- filter until they have to share. A number's bits are steps of its range, and an option's a hash.
CREATE FUNCTION sketch_place(a attributes, trait bigint) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN a.lane * 32 + CASE a.type
    WHEN 'number' THEN least(31, greatest(0, (trait - a.low) * 32 / (a.high - a.low + 1)))
    ELSE trait % 32
END;

CREATE FUNCTION sketch_bits(first integer, last integer) RETURNS bit(256) LANGUAGE sql IMMUTABLE
RETURN ~ B'0'::bit(256) << (255 - (last - first)) >> first;

-- Whoever passes the filters has a wanted bit in each of their lanes. So do a few who fail.
CREATE FUNCTION may_pass(trait_bits bit(256), wanted_bits bit(256), wanted_lanes smallint)
RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN wanted_lanes = 0 OR bit_count(trait_bits & wanted_bits) >= wanted_lanes;

-- Keeps the encoded columns true to `attributes` and `filters`, whoever writes those.
CREATE FUNCTION encode_attributes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    SELECT
        coalesce(range_agg(int8range(trait, trait + 1)), '{}'),
        coalesce(string_agg(int8send(trait), '' ORDER BY trait), ''),
        bit_or(B'1'::bit(256) >> sketch_place(a, trait))
    INTO NEW.traits, NEW.trait_codes, NEW.trait_bits
    FROM (
        SELECT a, trait(a.code, value)
        FROM attributes a, jsonb_path_query(NEW.attributes -> a.name, '$[*]') value
        WHERE a.type <> 'text' OFFSET 0) held;

    SELECT
        coalesce(array_agg(ranges ORDER BY code), '{}'),
        coalesce(string_agg(codes, '' ORDER BY code), ''),
        bit_or(bits), count(DISTINCT lane)
    INTO NEW.wanted, NEW.wanted_codes, NEW.wanted_bits, NEW.wanted_lanes
    FROM attributes a, LATERAL (
        SELECT
            range_agg(int8range(low, high + 1)) AS ranges,
            string_agg(int8send(low) || int8send(high), '' ORDER BY low) AS codes,
            bit_or(sketch_bits(sketch_place(a, low), sketch_place(a, high))) AS bits
        FROM (
            SELECT
                trait(a.code, CASE a.type WHEN 'number' THEN coalesce(value -> 'min', '-1e9') ELSE value END),
                trait(a.code, CASE a.type WHEN 'number' THEN coalesce(value -> 'max', '1e9') ELSE value END)
            FROM jsonb_path_query(NEW.filters -> a.name, '$[*]') value OFFSET 0) ends (low, high)
    ) one_filter
    WHERE a.filter AND NEW.filters ? a.name;

    IF TG_OP = 'UPDATE' AND (NEW.trait_codes, NEW.wanted_codes, NEW.trait_bits)
        IS DISTINCT FROM (OLD.trait_codes, OLD.wanted_codes, OLD.trait_bits)
    THEN
        NEW.version := OLD.version + 1;
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER encode_new BEFORE INSERT ON profiles FOR EACH ROW
WHEN (NEW.attributes <> '{}' OR NEW.filters <> '{}') EXECUTE FUNCTION encode_attributes();

CREATE TRIGGER encode BEFORE UPDATE OF attributes, filters ON profiles FOR EACH ROW
WHEN ((NEW.attributes, NEW.filters, OLD.attributes, OLD.filters) <> ('{}', '{}', '{}', '{}'))
EXECUTE FUNCTION encode_attributes();
