"""Sending a message: the gate, the rate limit, the policy, and the write."""

from prometheus_client import Counter

from serving.auth.authenticator import Authenticator, Identity
from serving.chat.policy import Draft, consult, default_policy, fingerprint
from serving.chat.schemas import MessageIn, Receipt
from serving.chat.store import MessageStore, Outgoing
from serving.core.problems import NotFound, Problem, RateLimited
from serving.core.services import Services
from serving.stats.tally import Tally

MOST_HELD_IN_A_ROW = 100  # the other person's every read has to step over them
VERDICTS = Counter("matchdeck_messages", "Messages, by the policy's verdict.", ["outcome"])


class MessageRejected(Problem):
    """This message breaks the rules, and was not sent."""

    status, code = 422, "message_rejected"


async def send(services: Services, caller: Identity, match_id: int, body: MessageIn) -> Receipt:
    """A repeat is answered before the limit and the policy, so neither can refuse it."""
    store = services.shared(MessageStore)
    message = Outgoing(match_id, body.client_msg_id, fingerprint(body.text), caller.subject)
    context = await store.context(message)
    if context is None:
        # Only an active person has a context, so a success never needs this look-up.
        await services.shared(Authenticator).person(caller)
        raise NotFound
    if context.seq is not None:
        return Receipt.model_validate(context, from_attributes=True)
    if wait := await store.spend(context.person):
        raise RateLimited(retry_after=wait)
    draft = Draft(context.person, context.other, body.text, context.copies, context.reporters)
    settings = services.settings
    verdict = await consult(settings.chat_policy or default_policy, draft, settings)
    VERDICTS.labels(verdict.outcome).inc()
    is_piling_up = verdict.outcome == "hold" and context.held_in_a_row >= MOST_HELD_IN_A_ROW
    if verdict.outcome == "reject" or is_piling_up:
        raise MessageRejected
    message.sender, message.text = draft.sender, draft.text
    message.held_for = verdict.reason if verdict.outcome == "hold" else None
    stored = await store.write(message)
    if stored is None:  # it closed while the policy ran
        raise NotFound
    services.shared(Tally).was_active(draft.sender)
    return Receipt.model_validate(stored, from_attributes=True)
