"""The demo's pages, and the few routes that let a visitor be one of its people."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, Request
from fastapi.responses import FileResponse, Response

from features.vocabulary import Gender
from matchdeck.demo import avatars, tiles
from matchdeck.demo.cast import cast
from matchdeck.demo.queries import SQL
from serving.auth import tokens
from serving.core.fields import Id
from serving.core.problems import NotFound, Problem
from serving.core.services import App

FILES = {path.name: path for path in Path(__file__).with_name("web").iterdir()}
POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'"
)
LOOPBACK = ("127.0.0.1", "localhost")


class Foreign(Problem):
    """The demo answers only its own pages, on this machine."""

    status, code = 403, "forbidden"


def from_our_own_page(request: Request) -> None:
    """Any site that the visitor has open can call loopback, or point its own name at it."""
    host = request.headers.get("host", "")
    ours = f"http://{host}"
    if host.partition(":")[0] not in LOOPBACK or request.headers.get("origin", ours) != ours:
        raise Foreign


router = APIRouter(dependencies=[Depends(from_our_own_page)], include_in_schema=False)


def extend(app: FastAPI) -> None:
    app.include_router(router)


@router.get("/demo/web/{name}")
async def file(name: str) -> FileResponse:
    if name not in FILES:
        raise NotFound
    headers = {"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"}
    return FileResponse(FILES[name], headers=headers)


@router.get("/")
async def client() -> FileResponse:
    return await file("index.html")


@router.get("/demo/tiles")
async def tiles_page() -> FileResponse:
    return await file("tiles.html")


@router.get("/demo/batch")
def batch(app: App) -> dict[str, Any]:
    return tiles.overview(app.settings)


@router.get("/demo/people")
def people(app: App) -> list[dict[str, Any]]:
    return [
        {
            "user_id": str(row.id),
            "name": row.name,
            "age": row.age,
            "is_free": row.is_free,
            "interested_in": [gender.name for gender in Gender(row.interested_in)],
        }
        for row in cast(app.settings)
    ]


@router.post("/demo/tokens")
async def token(app: App, user_id: Annotated[Id, Body(embed=True)]) -> dict[str, str]:
    if not (row := await app.fetch_one(SQL["person"], person=user_id)):
        raise NotFound
    return {"token": tokens.issue(app.settings, row.subject)}


@router.get("/demo/portraits/{user_id}")
async def portrait(app: App, user_id: Id) -> Response:
    """Someone who was added by hand gets one too, which says nothing of their gender."""
    row = await app.fetch_one(SQL["person"], person=user_id)
    image = avatars.portrait(user_id, Gender(row.gender) if row else Gender.nonbinary)
    return Response(image, media_type="image/svg+xml", headers={"Cache-Control": "max-age=3600"})
