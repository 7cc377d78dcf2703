"""Step 3: group viewers into tiles, and find each tile's candidates."""
