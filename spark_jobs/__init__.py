"""The batch path: one module per job, DataFrame transforms under a thin `run`."""
