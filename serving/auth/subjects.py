"""A subject is a person's id at the identity provider."""

MAX_SUBJECT = 255  # OpenID Connect's own limit


def is_subject(text: str) -> bool:
    return 0 < len(text) <= MAX_SUBJECT and text.isprintable()
