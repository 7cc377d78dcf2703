-- name: people
-- Paused people too, unlike in a deck build.
SELECT {columns} FROM profiles p LEFT JOIN person_features f USING (id)
WHERE id = ANY(%b::bigint[]) ORDER BY id;
