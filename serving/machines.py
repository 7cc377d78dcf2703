"""Making sure that every machine of an installation has the same photos and signing key.

By default both are in the home folder. A second machine would make its own, and then neither could
serve the other's photos. So Postgres remembers whose are in use, and any other refuses to start.
"""

import secrets

from infra.errors import MatchdeckError
from infra.local.postgres import Postgres
from infra.settings import Settings
from infra.store import photos
from infra.store.postgres import Connection, load_queries
from serving.auth import tokens

SQL = load_queries(__file__, "machines.sql")

IF_IT_IS_LOST = "If that home is gone for good, run `matchdeck migrate --new-home`."


def check_signing_key(db: Connection, settings: Settings) -> None:
    """A key that is set replaces the one in use: that is how it is changed."""
    ours = tokens.key_for("fingerprint", settings).hex()
    is_in_charge = bool(settings.signing_key) or _holds_postgres(settings)
    if _in_use(db, "signing key", ours, replace=is_in_charge) != ours:
        raise MatchdeckError(
            "This database is served with a signing key that this machine lacks. Give every"
            " machine the same MATCHDECK_SIGNING_KEY; the first one's is in secrets/tokens under"
            f" its home. {IF_IT_IS_LOST}"
        )


def check_photo_folder(db: Connection, settings: Settings) -> None:
    """The folder is known by a mark inside it, so it can be moved, copied or mounted anywhere."""
    if settings.photo_store_url:
        return
    folder, new = photos.folder(settings), f".folder-{secrets.token_hex(8)}"
    ours = min((mark.name for mark in folder.glob(".folder-*")), default=new)
    with db.transaction():  # another process on this folder waits, and then finds the mark
        mark = _in_use(db, "photo folder", ours, replace=_holds_postgres(settings))
        if mark == new:
            (folder / mark).mkdir()
    if not (folder / mark).exists():
        raise MatchdeckError(
            "This database's photos are in another machine's home folder. Give every machine the"
            f" same MATCHDECK_PHOTO_STORE_URL, or mount that folder at {folder}. {IF_IT_IS_LOST}"
        )


def forget_home(db: Connection) -> None:
    db.execute(SQL["forget"])


def _holds_postgres(settings: Settings) -> bool:
    """Whether the database is this home's own, so that no other can come first."""
    embedded = Postgres(settings.home)
    return bool(embedded.process()) and settings.postgres_url == embedded.url


def _in_use(db: Connection, name: str, ours: str, *, replace: bool) -> str:
    ((mark,),) = db.execute(SQL["claim"], {"name": name, "mark": ours, "replace": replace})
    return mark
