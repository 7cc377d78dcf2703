"""The API and the background worker, a folder per domain."""
