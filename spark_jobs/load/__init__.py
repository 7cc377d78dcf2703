"""Step 6: check the decks, and load them into Redis."""
