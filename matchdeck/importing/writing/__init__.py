"""What every kind shares: sorting checked rows, and writing them beside live traffic."""
