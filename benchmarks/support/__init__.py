"""What benchmarks share: rivals, rows in bulk, and load. Servers come from `tests.support`."""
