"""What benchmarks share: an installation, its servers, rows in bulk, and load."""
