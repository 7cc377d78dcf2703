"""Swipe replies, all of one size: under TLS, their length would tell a pass from a match."""

from collections.abc import Sequence

from fastapi import Response

from features.vocabulary import Decision
from serving.core.problems import NotFound
from serving.plans.allowances import QuotaSpent
from serving.plans.subscriptions import PlanRequired
from serving.swipes.schemas import AlreadyMatched, Outcome, Refusal
from serving.swipes.swipe import Swipe

_PROBLEMS = {
    problem.code: problem for problem in (NotFound, AlreadyMatched, QuotaSpent, PlanRequired)
}
_WIDTH = 72  # the longest outcome fits


def _encode(result: Outcome | Refusal) -> bytes:
    return result.model_dump_json().encode().ljust(_WIDTH)


def _outcome(decision: int, match_id: int | None = None) -> bytes:
    name = Decision(decision).name.lower()
    outcome = {"decision": name, "matched": match_id is not None, "match_id": match_id}
    return _encode(Outcome.model_validate(outcome))


_UNMATCHED = [_outcome(decision) for decision in Decision]


def _result(swipe: Swipe | None) -> bytes:
    if swipe is None:
        return _encode(Refusal(error="invalid_request"))
    if swipe.refusal:
        return _encode(Refusal.model_validate({"error": swipe.refusal}))
    if swipe.match_id:
        return _outcome(swipe.standing, swipe.match_id)
    return _UNMATCHED[swipe.standing]


def single(swipe: Swipe) -> Response:
    if swipe.refusal:
        raise _PROBLEMS[swipe.refusal]
    return Response(_result(swipe), media_type="application/json")


def batch(swipes: Sequence[Swipe | None]) -> Response:
    """None stands for an item that was not valid."""
    body = b'{"results":[%b]}' % b",".join(map(_result, swipes))
    is_spent = QuotaSpent.code in [swipe.refusal for swipe in swipes if swipe]
    headers = {"Retry-After": str(QuotaSpent().retry_after)} if is_spent else None
    return Response(body, headers=headers, media_type="application/json")
