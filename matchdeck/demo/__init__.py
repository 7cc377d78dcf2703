"""A synthetic dating market, and a web client to try it in."""
