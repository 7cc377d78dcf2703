"""Daily: erase deleted people from the lake, and compact it."""
