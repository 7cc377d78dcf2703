class MatchdeckError(Exception):
    """A failure that an operator can act on. The message is one line that says what to do."""
