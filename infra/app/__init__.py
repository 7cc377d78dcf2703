"""The app file: the attributes, gender labels, plans and report reasons of one app."""
