"""Plans: who has which, and what is left of what it allows."""
