"""After step 2, daily: train a model and judge it."""
