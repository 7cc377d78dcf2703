"""Decks: the gate, the live build, and what is mixed in between builds."""
