"""Step 2: work out each person's behaviour and seen filter."""
