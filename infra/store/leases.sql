-- name: alone
SELECT pg_advisory_lock(hashtextextended('matchdeck ' || %(name)s, 0));

-- name: shared
SELECT pg_advisory_lock_shared(hashtextextended('matchdeck ' || %(name)s, 0));

-- name: try_shared
SELECT pg_try_advisory_xact_lock_shared(hashtextextended('matchdeck ' || %(name)s, 0));
