-- name: revocations
-- Statements that take the default grants from our objects of these names, and from their
-- partitions and sequences. Supabase's roles are named, since their grants outlast its setting.
WITH named AS (
    SELECT oid FROM pg_class
    WHERE relname = ANY(%(names)s) AND relnamespace = current_schema()::regnamespace
), relations AS (
    SELECT oid FROM named
    UNION SELECT relid FROM named, pg_partition_tree(oid)
    UNION SELECT objid FROM pg_depend JOIN named ON refobjid = oid
    WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass
), objects AS (
    SELECT oid::regclass::text AS name, relowner AS owner, relacl AS grants
    FROM pg_class JOIN relations USING (oid)
    UNION ALL
    SELECT 'FUNCTION ' || oid::regprocedure, proowner, coalesce(proacl, acldefault('f', proowner))
    FROM pg_proc WHERE proname = ANY(%(names)s) AND pronamespace = current_schema()::regnamespace
), outsiders AS (
    SELECT 0::oid AS grantee, 'PUBLIC' AS role
    UNION ALL
    SELECT oid, quote_ident(rolname) FROM pg_roles
    WHERE rolname IN ('anon', 'authenticated')
        OR oid IN (SELECT grantee FROM pg_default_acl, aclexplode(defaclacl))
)
SELECT format('REVOKE ALL ON %%s FROM %%s CASCADE', name, string_agg(DISTINCT role, ', '))
FROM objects, aclexplode(grants) JOIN outsiders USING (grantee)
WHERE grantee <> owner AND pg_has_role(owner, 'USAGE')
GROUP BY name;
