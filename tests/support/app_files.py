"""App files for tests."""

import uuid

from infra.app.store import adopt
from infra.store.postgres import connect

EXAMPLE = """
[genders]
"trans woman" = "woman"

[attributes.height_cm]
type = "number"
min = 100
max = 250
filter = true

[attributes.goal]
type = "choice"
options = ["casual", "serious", "unsure"]
filter = true

[attributes.languages]
type = "choices"
options = ["en", "fr", "ar"]
filter = true

[attributes.verified]
type = "flag"
set_by = "admin"
filter = true

[attributes.perfect_sunday]
type = "text"
max = 300
shown_to = "matches"

[plans.free]
likes_per_day = 50
supers_per_day = 1
undo = false
see_likes = false

[plans.gold]
likes_per_day = 1000
"""


def with_app_file(settings, text=EXAMPLE):
    """Settings that name a file of this text."""
    path = settings.home / f"{uuid.uuid4().hex}.toml"
    path.write_text(text, encoding="utf-8")
    return settings.model_copy(update={"app": path})


def put_in_force(settings, text=EXAMPLE):
    """Call it before the API starts, or else wait for the API to follow."""
    with connect(settings) as db:
        return adopt(db, with_app_file(settings, text))
