"""Learning from swipes: each person's ratings, the model's fit, and how good it is."""
