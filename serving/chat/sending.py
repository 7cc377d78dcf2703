"""Sending a message: the gate, the rate limit, the policy, and the write."""

import asyncio
import logging

from prometheus_client import Counter

from infra.settings import Settings
from infra.store.postgres import load_queries
from serving.chat.policy import Draft, Verdict, default_policy, fingerprint
from serving.chat.schemas import MessageIn, Receipt
from serving.core.limits import RateLimit
from serving.core.problems import NotFound, Problem
from serving.core.services import Services

log = logging.getLogger(__name__)

SQL = load_queries(__file__)
POLICY_SECONDS = 2.0
VERDICTS = Counter("matchdeck_messages", "Messages, by the policy's verdict.", ["outcome"])


class MessageRejected(Problem):
    """This message breaks the rules, and was not sent."""

    status, code = 422, "message_rejected"


async def send(services: Services, sender: int, match_id: int, message: MessageIn) -> Receipt:
    """A repeat is answered before the limit and the policy, so neither can refuse it."""
    settings = services.settings
    keys = {
        "viewer": sender,
        "match_id": match_id,
        "client_msg_id": message.client_msg_id,
        "fingerprint": fingerprint(message.text),
    }
    context = await services.fetch_one(SQL["context"], **keys)
    if context is None:
        raise NotFound
    if context.seq is not None:
        return Receipt.model_validate(context, from_attributes=True)
    await RateLimit("message", settings.messages_per_minute).spend(services, sender)
    draft = Draft(sender, context.other, message.text, context.copies, context.reporters)
    verdict = await _judge(draft, settings)
    VERDICTS.labels(verdict.outcome).inc()
    if verdict.outcome == "reject":
        raise MessageRejected
    held_for = verdict.reason if verdict.outcome == "hold" else None
    stored = await services.fetch_one(SQL["send"], text=message.text, held_for=held_for, **keys)
    if stored is None:  # it closed while the policy ran
        raise NotFound
    return Receipt.model_validate(stored, from_attributes=True)


async def _judge(draft: Draft, settings: Settings) -> Verdict:
    """A policy that raises, hangs or answers nonsense holds the message."""
    try:
        async with asyncio.timeout(POLICY_SECONDS):
            verdict = await (settings.chat_policy or default_policy)(draft, settings)
    except Exception as error:
        fault = type(error).__name__  # its message could quote the text
    else:
        match verdict:
            case Verdict(outcome="deliver" | "hold" | "reject", reason=str()):
                return verdict
        fault = "no Verdict"
    log.warning("The chat policy failed (%s); holding the message", fault)
    return Verdict("hold", "policy_failed")
