from psycopg.types.json import Jsonb

from infra.app.store import in_force
from tests.support import commands
from tests.support.app_files import EXAMPLE, put_in_force, with_app_file


def test_serve_refuses_a_harmful_edit_in_one_line(settings, world):
    put_in_force(settings)
    world.person(attributes=Jsonb({"height_cm": 240}))
    edited = with_app_file(settings, EXAMPLE.replace("250", "230"))
    refusal = commands.failure(commands.run(edited, "serve", "--port", "0"))
    assert "attributes.height_cm.max" in refusal


def test_a_job_says_that_its_file_is_not_the_one_in_force(settings, db):
    file = put_in_force(settings)
    assert "MATCHDECK_APP" in commands.run(with_app_file(settings, ""), "run", "maintain").stderr
    assert in_force(db) == file
