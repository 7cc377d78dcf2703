"""The daily totals: counting what people do, and reading the figures."""
