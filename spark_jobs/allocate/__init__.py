"""Step 5: turn shortlists into decks."""
