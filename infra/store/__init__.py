"""What the jobs and the API both store: the schema, Redis keys and the formats in them."""
