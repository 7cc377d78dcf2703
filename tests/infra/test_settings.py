import pytest

from infra.errors import MatchdeckError
from infra.settings import as_text, load_settings


@pytest.mark.parametrize("lake", ["lake", "./lake", "~/lake", "s3://bucket/lake"])
def test_a_lake_that_spark_would_misplace_is_refused(lake, monkeypatch):
    monkeypatch.setenv("MATCHDECK_LAKE_URL", lake)
    with pytest.raises(MatchdeckError, match=r"MATCHDECK_LAKE_URL.*absolute path"):
        load_settings()


@pytest.mark.parametrize("lake", ["/mnt/my lake", "s3a://bucket/lake"])
def test_a_path_or_url_is_taken_as_it_is(lake, monkeypatch):
    monkeypatch.setenv("MATCHDECK_LAKE_URL", lake)
    assert load_settings().lake_url == lake


@pytest.mark.parametrize(
    ("name", "url"),
    [("REDIS_URL", "hunter2@db:6379"), ("POSTGRES_URL", "postgresql://me:x@hunter2@db/app")],
)
def test_a_mistyped_url_is_named_but_not_quoted(name, url, monkeypatch):
    monkeypatch.setenv(f"MATCHDECK_{name}", url)
    with pytest.raises(MatchdeckError, match=name) as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


def test_a_list_that_is_not_json_is_named(monkeypatch):
    monkeypatch.setenv("MATCHDECK_CHAT_HOLD_TERMS", "gift card")
    with pytest.raises(MatchdeckError, match=r"MATCHDECK_CHAT_HOLD_TERMS.*JSON"):
        load_settings()


def test_each_default_can_be_set_as_the_manual_spells_it(monkeypatch):
    defaults = load_settings()
    for name, value in defaults:
        if value is not None:
            monkeypatch.setenv(f"MATCHDECK_{name.upper()}", as_text(value))
    assert load_settings().model_dump() == defaults.model_dump()
