"""The Postgres schema. `schema.sql` shows it, and `migrate` builds it."""
