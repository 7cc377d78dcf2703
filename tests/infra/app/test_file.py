import pytest

from infra.app.file import AppFile, Plan, read_app_file
from infra.app.values import checked_attributes, checked_filters
from infra.errors import MatchdeckError
from tests.support.app_files import EXAMPLE


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "app.toml").write_text(text)
        return read_app_file(tmp_path / "app.toml")

    return read


def test_what_a_plan_leaves_out_is_as_with_no_file(read):
    file = read(EXAMPLE)
    assert file.plan("gold") == Plan(likes_per_day=1000)
    assert file.plan(None) == file.plan("retired") == file.plans["free"] != Plan()
    assert read("").plan(None) == AppFile().plan(None) == Plan(likes_per_day=500, supers_per_day=5)


def test_reasons_are_free_unless_listed_and_under_age_is_grave(read):
    assert AppFile().accepts_reason("anything") and AppFile().grave_reasons == ["underage"]
    file = read("[report_reasons]\nspam = {}\nunderage = {}\nthreat = {grave = true}")
    assert list(filter(file.accepts_reason, ["spam", "other", "underage"])) == ["spam", "underage"]
    assert file.grave_reasons == ["underage", "threat"]
    assert read("report_reasons.underage.grave = false").grave_reasons == []


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("min = 100", "min = = 100", "line 7"),
        ("min = 100", "min = 300", "attributes.height_cm: min must be below max"),
        ("min = 100", "min = nan", "attributes.height_cm.min"),
        ('options = ["en"', 'option = ["en"', "attributes.languages.option: there is no such"),
        ('"fr"', '"en"', "attributes.languages.options"),
        ('"flag"', '"boolean"', "attributes.verified: type must be"),
        ('set_by = "admin"', 'shown_to = "matches"', "attributes.verified: a filter would reveal"),
        ('shown_to = "matches"', "filter = true", "attributes.perfect_sunday: a text cannot"),
        ("attributes.goal", "attributes.bio", "attributes.bio"),
        ("attributes.goal", 'attributes."my goal"', "attributes.my goal: a name is"),
        ('= "woman"', '= "women"', "genders.trans woman"),
        ("undo = false", 'undo = "no"', "plans.free.undo"),
        ("= 1000", "= -1", "plans.gold.likes_per_day"),
        ("[plans.free]", "[plans.Free]", "plans.Free: everyone's plan is spelt free"),
        ("[plans.free]", "[plans]", "plans.likes_per_day: must be a table"),
        ("[plans.gold]", "[plan.gold]", "plan: there is no such key"),
    ],
)
def test_a_mistake_is_refused_with_its_line_or_key(read, old, new, named):
    with pytest.raises(MatchdeckError, match=named):
        read(EXAMPLE.replace(old, new))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("height_cm", [99, "170", True, float("nan"), 10**400, [170]]),
        ("goal", ["Serious", ["serious"], 1, {}, ""]),
        ("languages", ["en", ["xx"], [["en"]], [None]]),
        ("verified", [1, "true"]),
        ("perfect_sunday", ["x" * 301, 5]),
        ("weight", [70]),
    ],
)
def test_a_bad_value_is_refused_by_name(read, name, values):
    for value in values:
        with pytest.raises(ValueError, match=f"^{name}: "):
            checked_attributes(read(EXAMPLE), {name: value}, {}, by="import")


def test_a_text_loses_what_postgres_cannot_store(read):
    cut_emoji = {"perfect_sunday": "A walk\0\ud83d"}
    assert checked_attributes(read(EXAMPLE), cut_emoji, {}, "person") == {
        "perfect_sunday": "A walk"
    }


def test_a_bad_filter_is_refused_and_an_empty_one_is_none(read):
    file = read(EXAMPLE)
    for height in [170, {"least": 170}, {"min": 180, "max": 170}, {"max": 251}]:
        with pytest.raises(ValueError, match=r"^height_cm: "):
            checked_filters(file, {"height_cm": height}, {})
    with pytest.raises(ValueError, match=r"^perfect_sunday: "):
        checked_filters(file, {"perfect_sunday": "walk"}, {})
    empty = {"height_cm": {"min": None}, "goal": [], "verified": None}
    assert checked_filters(file, empty, {"goal": ["casual"]}) == {}
