-- Stamps a changed row for the change cursor.
CREATE FUNCTION stamp_xid() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.xid := pg_current_xact_id();
    RETURN NEW;
END $$;

CREATE TRIGGER stamp BEFORE UPDATE ON blocks FOR EACH ROW EXECUTE FUNCTION stamp_xid();

CREATE TRIGGER stamp BEFORE UPDATE ON inbox FOR EACH ROW EXECUTE FUNCTION stamp_xid();

-- Names this run of the server. It changes with each restart, failover or restore, and only then
-- can committed transactions have vanished. A dump restored in place gives the tables new files.
CREATE FUNCTION server_run() RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT hashtextextended(
        extract(epoch FROM pg_postmaster_start_time())::text, pg_relation_filenode('inbox')::bigint)
$$;

-- A hash of a person's last changes up to a transaction. It covers several, since transactions
-- do not commit in the order of their ids.
CREATE FUNCTION inbox_digest(viewer bigint, newest xid8) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT hashtextextended(ARRAY(
        SELECT (match_id, xid, extract(epoch FROM active_at), read_seq, their_read_seq) FROM inbox
        WHERE person = viewer AND xid <= newest ORDER BY xid DESC, match_id DESC LIMIT 5)::text, 0)
$$;

CREATE TRIGGER stamp BEFORE UPDATE ON pairs FOR EACH ROW EXECUTE FUNCTION stamp_xid();
