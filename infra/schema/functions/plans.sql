-- The name of a person's plan; null for the default one.
CREATE FUNCTION plan_of(who bigint) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT plan FROM subscriptions WHERE person = who AND (until > now()) IS NOT FALSE);
END $$;
