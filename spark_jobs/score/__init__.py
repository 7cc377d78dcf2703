"""Step 4: score each tile's pairs, and keep a shortlist for each viewer."""
