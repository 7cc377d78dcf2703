"""Swipes: taking them in groups, and turning two likes into one match."""
