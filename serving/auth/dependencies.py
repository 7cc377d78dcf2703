"""What a route declares to get its caller."""

from typing import Annotated

from fastapi import Depends
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer

from serving.auth.authenticator import Authenticator, Identity, Unauthenticated, bearer_token
from serving.core.problems import Problem
from serving.core.services import App
from serving.stats.tally import Tally


class Forbidden(Problem):
    """This route is for admins."""

    status, code = 403, "forbidden"


class _Bearer(HTTPBearer):
    async def __call__(self, connection: HTTPConnection) -> Identity:  # type: ignore[override]
        if identity := connection.scope.get("identity"):  # the throttle has found it already
            return identity
        if token := bearer_token(connection.headers):
            return await connection.app.state.services.shared(Authenticator).identify(token)
        raise Unauthenticated


BEARER = _Bearer(bearerFormat="JWT", scheme_name="HTTPBearer")

Caller = Annotated[Identity, Depends(BEARER)]
"""Anyone with a valid token, who may have no profile yet."""


async def _viewer(app: App, caller: Caller) -> int:
    person = await app.shared(Authenticator).person(caller)
    app.shared(Tally).was_active(person)
    return person


Viewer = Annotated[int, Depends(_viewer)]
"""The id of a person who is neither banned nor deleted."""


async def _owner(app: App, caller: Caller) -> int:
    return await app.shared(Authenticator).person(caller, even_if_banned=True)


Owner = Annotated[int, Depends(_owner)]
"""The id of a person who may be banned: a ban takes away no right to one's own data."""


async def _admin(app: App, caller: Caller) -> Identity:
    if not caller.admin:
        raise Forbidden
    await app.shared(Authenticator).refuse_if_banned(caller)
    return caller


Admin = Annotated[Identity, Depends(_admin)]
