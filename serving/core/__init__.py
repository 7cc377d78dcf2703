"""What every domain stands on: connections, errors, limits and metrics."""
