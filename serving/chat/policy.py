"""The safety policy, which sees each message before anyone else does.

A policy is `async def policy(draft: Draft, settings: Settings) -> Verdict`.
"""

import hashlib
import re
import string
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Literal

from infra.settings import Settings

COPIES_TO_HOLD = 30  # people do reuse an opener
PITCHES_TO_HOLD = 10
REPORTERS_TO_HOLD = 3
SHORTEST_COPY = 30  # characters; everyone sends the same short greetings

_PITCH = re.compile(r".{80}|\b(?:https?|www|com)\b|\d(?: ?\d){5}")  # long, a link or a number
_ACCENT_OR_INVISIBLE = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060-\u2064\ufe0f\ufeff]")
_SEPARATORS = re.compile(rf"[\s\u2010-\u2027{re.escape(string.punctuation)}]+")
_SPACED_LETTER = "[0-9a-z\u00c0-\u07ff]"  # of scripts that put spaces between their words


@dataclass(frozen=True)
class Draft:
    sender: int
    recipient: int
    text: str
    copies: int  # other matches to whom the sender wrote this text in the last hour
    reporters: int  # in the last week: those upheld, and former matches who await a verdict


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["deliver", "hold", "reject"]
    reason: str = ""  # for admins; the sender never learns which rule applied


async def default_policy(draft: Draft, settings: Settings) -> Verdict:
    text = plain(draft.text)
    if _any_of(settings.chat_reject_terms).search(text):
        return Verdict("reject", "term")
    if _any_of(settings.chat_hold_terms).search(text):
        return Verdict("hold", "term")
    if draft.copies >= (PITCHES_TO_HOLD if _PITCH.search(text) else COPIES_TO_HOLD):
        return Verdict("hold", "copies")
    if draft.reporters >= REPORTERS_TO_HOLD:
        return Verdict("hold", "reports")
    return Verdict("deliver")


def plain(text: str) -> str:
    """The text without what disguises it: case, accents, styled letters, punctuation."""
    letters = _ACCENT_OR_INVISIBLE.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _SEPARATORS.sub(" ", letters).strip()


def fingerprint(text: str) -> int | None:
    """A number that copies of a text share; None for a text too short to be suspect."""
    words = plain(text)
    if len(words) < SHORTEST_COPY:
        return None
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest(), signed=True)


@cache
def _any_of(terms: tuple[str, ...]) -> re.Pattern[str]:
    """Finds the terms as whole words, in a plain text."""
    choices = "|".join(re.escape(term) for term in map(plain, terms) if term) or "(?!)"
    edge = f"(?:(?<!{_SPACED_LETTER})|(?!{_SPACED_LETTER}))"
    return re.compile(f"{edge}(?:{choices}){edge}")
