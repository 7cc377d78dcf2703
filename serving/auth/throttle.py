"""The limits on each caller, which every route has without asking for them.

They protect one process and its pool, so they are counted in that process, and need no Redis.
"""

from collections.abc import Collection, Hashable
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from serving.auth.authenticator import Authenticator, Identity, bearer_token
from serving.core.app_file import app_file
from serving.core.limits import LocalCounts
from serving.core.pool import BORROWER, Borrower
from serving.core.problems import Problem, RateLimited
from serving.core.services import Services
from serving.core.turns import Turns

REQUESTS_AT_ONCE = 16
CROWD = 10  # an admin's token or a photo's URL serves many, and gets this many allowances


class Allowances:
    """Each part of the API (`/matches`, `/profile` and so on) is counted by itself."""

    def __init__(self, services: Services) -> None:
        settings = services.settings
        self.turns = Turns(REQUESTS_AT_ONCE, settings.statement_timeout.total_seconds())
        self._services = services
        self._counts = services.shared(LocalCounts)
        self._usual = settings.requests_per_minute

    def admit(self, caller: Hashable, part: str, *, is_crowd: bool = False) -> None:
        """Count a request, and put the connections that this task takes down to its caller."""
        allowance = self._usual * (CROWD if is_crowd else 1) + self._extra(part)
        if wait := self._counts.spend(hash((caller, part)), 1, allowance, 60):
            raise RateLimited(retry_after=wait)
        BORROWER.set(Borrower(caller))

    def _extra(self, part: str) -> int:
        """What a plan or another setting allows must not be refused here."""
        settings = self._services.settings
        match part:
            case "swipes":
                plans = app_file(self._services).plans.values()
                return settings.swipes_per_minute or max(plan.swipes_per_minute for plan in plans)
            case "deck":
                return settings.deck_reads_per_minute
            case "matches":
                return settings.messages_per_minute
        return 0


class Throttle:
    """Middleware. It leaves the caller in the scope, and lets a route decide if it needs one."""

    def __init__(self, app: ASGIApp, prefix: str, exempt: Collection[str]) -> None:
        self._app = app
        self._prefix = f"{prefix}/"
        self._exempt = exempt

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)  # a socket is admitted as it signs in
        if scope["path"] in self._exempt:  # not counted, but held to one caller's share of the pool
            BORROWER.set(Borrower((_address(scope), scope["path"])))
            return await self._app(scope, receive, send)
        services: Services = scope["app"].state.services
        identity = scope["identity"] = await _identify(services, scope)
        # Addresses say little behind a load balancer, so strangers are told apart by URL too.
        caller = identity.subject if identity else (_address(scope), scope["path"])
        part = scope["path"].removeprefix(self._prefix).partition("/")[0]
        allowances = services.shared(Allowances)
        allowances.admit(caller, part, is_crowd=identity is None or identity.admin)
        await allowances.turns.take(caller)
        try:
            await self._app(scope, receive, send)
        finally:
            allowances.turns.give_back(caller)


async def _identify(services: Services, scope: Scope) -> Identity | None:
    if token := bearer_token(Headers(scope=scope)):
        with suppress(Problem):
            return await services.shared(Authenticator).identify(token)
    return None


def _address(scope: Scope) -> str:
    return scope["client"][0] if scope.get("client") else ""
