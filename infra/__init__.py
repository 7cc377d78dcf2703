"""Settings, the stores that the jobs and the API share, and the embedded stack."""
