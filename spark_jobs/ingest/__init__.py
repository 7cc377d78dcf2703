"""Step 1: copy what changed in Postgres to the lake."""
