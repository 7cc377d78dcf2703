import pytest

from infra.errors import MatchdeckError
from matchdeck.demo import seeding
from matchdeck.importing.profiles import import_profiles
from tests.support import commands
from tests.support.files import everything, people_csv, write


def test_it_never_joins_real_people(world):
    world.person()
    before = everything(world.db)
    assert "MATCHDECK_HOME" in commands.failure(commands.run(world.settings, "demo"))
    assert everything(world.db) == before


@pytest.mark.settings(oidc_issuer="https://id.example", oidc_audience="app")
def test_it_keeps_out_of_an_installation_that_expects_real_people(db, settings):
    with pytest.raises(MatchdeckError, match="identity provider"):
        seeding.claim(db, settings, 10)


def test_it_resumes_with_the_same_people_until_real_ones_are_imported(db, settings, tmp_path):
    seeding.load(db, seeding.claim(db, settings, 300))
    before = everything(db)
    seeding.load(db, seeding.claim(db, settings, 999))
    assert everything(db) == before

    import_profiles(db, write(tmp_path, people_csv({})))
    with pytest.raises(MatchdeckError, match="must not mix with real people"):
        seeding.claim(db, settings, 300)
