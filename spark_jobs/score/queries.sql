-- name: boosts
-- A shorter boost would outlive its time in these decks, so only the live path applies it.
SELECT person, max(factor) FROM boosts WHERE expires_at > %s + interval '6 hours' GROUP BY person;
