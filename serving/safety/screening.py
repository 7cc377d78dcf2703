"""Screening what a person adds to their profile, before anyone else sees it.

A profile holds only what has passed. The rest waits in `held_content` for a moderator. The
operator's policy is `async def policy(content: Content, settings: Settings) -> Verdict`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from infra.settings import Settings
from infra.store.postgres import AsyncConnection, load_queries
from infra.text import plain
from serving.chat.policy import Verdict, consult, judge_text
from serving.core.problems import Problem
from serving.core.services import Services

SQL = load_queries(__file__, "screening.sql")

NO_NAME = "…"  # what others see while a person has no name that has passed
ATTRIBUTE = "attributes."  # and then its name: the field of a text attribute


class ContentRejected(Problem):
    """This breaks the rules, and was not saved."""

    status, code = 422, "content_rejected"


@dataclass(frozen=True)
class Content:
    field: str  # "photo", or the name of a text, such as "bio"
    text: str = ""
    jpeg: bytes = b""


@dataclass
class Screened:
    """What is to become of a profile's texts, by field. Others go on seeing the old ones of all
    but those that `passed`."""

    passed: dict[str, str] = field(default_factory=dict)
    held: dict[str, tuple[str, str]] = field(default_factory=dict)  # the text, and why
    still_waiting: list[str] = field(default_factory=list)


async def judge(content: Content, settings: Settings) -> str | None:
    """Why this is to be held, or None if it passes. Raises if it is rejected."""
    verdict = judge_text(content.text, settings)
    if verdict.outcome == "deliver" and settings.profile_policy:
        verdict = await consult(settings.profile_policy, content, settings)
    match verdict:
        case Verdict("reject"):
            raise ContentRejected(f"The {content.field} breaks the rules, and nothing was saved.")
        case Verdict("hold", reason):
            return reason
    return None


async def screen(
    services: Services, subject: str, texts: Mapping[str, str], interests: Sequence[str]
) -> Screened:
    """Judge those of a profile's texts that are new. They are named as in the SQL `shown`."""
    (before,) = await services.fetch(SQL["texts"], subject=subject)
    for interest in set(interests) - set(before.shown.get("interests", ())):
        # An interest is matched on at once, so it cannot wait for a review.
        if judge_text(interest, services.settings).outcome != "deliver":
            raise ContentRejected("An interest breaks the rules, and nothing was saved.")
    removed = set(map(plain, before.removed))
    answers = before.shown.get("attributes", {})
    shown = before.shown | {ATTRIBUTE + name: answer for name, answer in answers.items()}
    screened = Screened()
    for name, text in texts.items():
        if text == shown.get(name):
            continue
        if text == before.waiting.get(name):
            screened.still_waiting.append(name)
        elif text and plain(text) in removed:
            screened.held[name] = text, "removed_before"
        elif text and (why := await judge(Content(name, text), services.settings)) is not None:
            screened.held[name] = text, why
        else:
            screened.passed[name] = text
    return screened


def attributes_in(texts: Mapping[str, str]) -> dict[str, str]:
    """Those of some fields that are attributes, by their own names."""
    return {
        name.removeprefix(ATTRIBUTE): texts[name] for name in texts if name.startswith(ATTRIBUTE)
    }


async def hold(db: AsyncConnection, person: int, screened: Screened) -> None:
    """Call it in the transaction that saves the profile."""
    await db.execute(SQL["withdraw"], {"person": person, "kept": screened.still_waiting})
    for name, (text, why) in screened.held.items():
        await db.execute(SQL["hold"], {"person": person, "field": name, "value": text, "why": why})
