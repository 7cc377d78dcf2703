"""The ranker: learning it, scoring with it, building decks from it, and its registry."""
