"""From scores to decks: filter, pick, and spread attention."""
