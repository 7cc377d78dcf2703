"""Every Redis key and channel. The part in braces picks the Cluster slot."""


def deck(person: int) -> str:
    """The person's deck, in the format of `infra.store.decks`."""
    return f"deck:{{{person}}}"


def served(person: int) -> str:
    """Where each card that the person was lately served came from."""
    return f"served:{{{person}}}"


def session(person: int) -> str:
    """How many cards the person has been served since their last pause."""
    return f"session:{{{person}}}"


def rate(person: int, action: str) -> str:
    """What the person has spent of one rate limit."""
    return f"rate:{{{person}}}:{action}"


def pair(a: int, b: int) -> str:
    """The likes between two people that arrived in the last minute."""
    return f"pair:{{{min(a, b)}:{max(a, b)}}}"


def events(person: int) -> str:
    """The channel that wakes the person's sockets."""
    return f"events:{{{person}}}"
