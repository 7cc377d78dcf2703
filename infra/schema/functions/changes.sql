-- Stamps a changed row for the change cursor.
CREATE FUNCTION stamp_xid() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.xid := pg_current_xact_id();
    RETURN NEW;
END $$;

CREATE TRIGGER stamp BEFORE UPDATE ON blocks FOR EACH ROW EXECUTE FUNCTION stamp_xid();

CREATE TRIGGER stamp BEFORE UPDATE ON inbox FOR EACH ROW EXECUTE FUNCTION stamp_xid();
