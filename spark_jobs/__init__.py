"""The batch path: a folder per job, in the order that `pipeline.py` gives."""
