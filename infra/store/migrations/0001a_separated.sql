-- A block works both ways: each person, with each other from whom one separates them.
CREATE OR REPLACE VIEW separated (person, other) AS
SELECT blocker, blocked FROM blocks WHERE active
UNION ALL
SELECT blocked, blocker FROM blocks WHERE active;
