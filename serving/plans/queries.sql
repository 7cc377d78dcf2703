-- name: plans
SELECT person, plan_of(person) AS plan, now() FROM unnest(%(people)s::bigint[]) person;

-- name: subscribe
-- The lock makes a deletion wait, so that its erasure finds this row.
INSERT INTO subscriptions (person, plan, until)
SELECT id, %(plan)s, %(until)s FROM profiles WHERE id = %(person)s AND status <> 'deleted' FOR SHARE
ON CONFLICT (person) DO UPDATE SET plan = excluded.plan, until = excluded.until;
