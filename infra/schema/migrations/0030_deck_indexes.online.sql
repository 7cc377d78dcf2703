-- Each index is built beside the one that it replaces.
DROP INDEX CONCURRENTLY IF EXISTS candidates_next;
CREATE UNIQUE INDEX CONCURRENTLY candidates_next
ON candidates (area, gender, active, id, birth_date, age_min, age_max)
INCLUDE (interested_in, max_distance_km, x, y, z, interest_bits, wanted_lanes, trait_bits, wanted_bits);
SET LOCAL lock_timeout = '5s'; ALTER TABLE candidates DROP CONSTRAINT candidates_pkey,
    ADD CONSTRAINT candidates_pkey PRIMARY KEY USING INDEX candidates_next;

DROP INDEX CONCURRENTLY IF EXISTS candidates_by_listing;
CREATE INDEX CONCURRENTLY candidates_by_listing ON candidates (area, listed_at)
WHERE listed_at > '-infinity';
DROP INDEX CONCURRENTLY IF EXISTS candidates_arrivals;

DROP INDEX CONCURRENTLY IF EXISTS pairs_reversed;
CREATE INDEX CONCURRENTLY pairs_reversed ON pairs (high, low);
DROP INDEX CONCURRENTLY IF EXISTS pairs_by_high;

DROP INDEX CONCURRENTLY IF EXISTS blocks_lifted_by;
CREATE INDEX CONCURRENTLY blocks_lifted_by ON blocks (blocker, changed_at) WHERE NOT active;
DROP INDEX CONCURRENTLY IF EXISTS blocks_lifted_from;
CREATE INDEX CONCURRENTLY blocks_lifted_from ON blocks (blocked, changed_at) WHERE NOT active;
