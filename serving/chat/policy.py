"""The safety policy, which sees each message before anyone else does.

A policy is `async def policy(draft: Draft, settings: Settings) -> Verdict`.
"""

import asyncio
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from infra.settings import Settings
from infra.text import gist, mentions, plain

log = logging.getLogger(__name__)

POLICY_SECONDS = 2.0
COPIES_TO_HOLD = 30  # people do reuse an opener
PITCHES_TO_HOLD = 10
REPORTERS_TO_HOLD = 3
SHORTEST_COPY = 30  # characters; everyone sends the same short greetings

_PITCH = re.compile(r".{80}|\b(?:https?|www|com)\b|\d(?: ?\d){5}")  # long, a link or a number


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
    by_terms = judge_text(draft.text, settings)
    if by_terms.outcome != "deliver":
        return by_terms
    if draft.copies >= (PITCHES_TO_HOLD if _is_pitch(draft.text) else COPIES_TO_HOLD):
        return Verdict("hold", "copies")
    if draft.reporters >= REPORTERS_TO_HOLD:
        return Verdict("hold", "reports")
    return Verdict("deliver")


def judge_text(text: str, settings: Settings) -> Verdict:
    """The rules that need only the words, and so apply to names and bios as well."""
    if mentions(text, settings.chat_reject_terms):
        return Verdict("reject", "term")
    if mentions(text, settings.chat_hold_terms):
        return Verdict("hold", "term")
    return Verdict("deliver")


async def consult(policy: Callable[..., Any], draft: object, settings: Settings) -> Verdict:
    """A policy that raises, hangs or answers nonsense holds what it was shown."""
    try:
        async with asyncio.timeout(POLICY_SECONDS):
            verdict = await policy(draft, settings)
    except Exception as error:
        fault = type(error).__name__  # its message could quote the text
    else:
        match verdict:
            case Verdict("deliver" | "hold" | "reject", str(why)) if why.isprintable():
                return verdict
        fault = "no Verdict"
    log.warning("A safety policy failed (%s); holding what it was shown", fault)
    return Verdict("hold", "policy_failed")


def fingerprint(text: str) -> int | None:
    """A number that copies of a text share; None for a text too short to be suspect."""
    if len(plain(text)) < SHORTEST_COPY:
        return None
    return int.from_bytes(gist(text), signed=True)


def _is_pitch(text: str) -> bool:
    return _PITCH.search(plain(text)) is not None
