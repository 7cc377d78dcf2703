"""Pure NumPy and H3: who is near, who is eligible, who was seen, and what the ranker knows."""
