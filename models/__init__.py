"""Training, evaluation, scoring, deck building and allocation. Nothing here does I/O."""
