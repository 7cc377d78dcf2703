"""Swipes in Postgres. Its stored functions are in `infra/schema/functions/swipe_store.sql`."""
