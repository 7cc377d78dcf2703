-- How far apart two people are now, as a card says it.
CREATE FUNCTION km_apart(one bigint, other bigint) RETURNS smallint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT greatest(1, round(km_between(a.x, a.y, a.z, b.x, b.y, b.z)))
        FROM profiles a, profiles b WHERE a.id = one AND b.id = other);
END $$;

-- A match shows one distance for good: three readings of a live one would find a person anywhere.
CREATE FUNCTION fix_distance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.distance_km := km_apart(NEW.low, NEW.high);
    RETURN NEW;
END $$;

CREATE TRIGGER fix_distance BEFORE INSERT OR UPDATE OF state ON pairs FOR EACH ROW
WHEN (NEW.state = 'active' AND NEW.distance_km IS NULL) EXECUTE FUNCTION fix_distance();
