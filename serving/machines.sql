-- name: claim
INSERT INTO shared_by_machines AS s VALUES (%(name)s, %(mark)s)
ON CONFLICT (name) DO UPDATE SET mark = CASE WHEN %(replace)s THEN excluded.mark ELSE s.mark END
RETURNING mark;

-- name: forget
DELETE FROM shared_by_machines;
