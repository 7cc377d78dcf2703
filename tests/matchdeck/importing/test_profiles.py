from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet
import pytest

from features import geo
from infra.app.store import adopt
from infra.errors import MatchdeckError
from infra.store.postgres import connect
from matchdeck.importing.profiles import CHANGED_HERE, import_profiles
from matchdeck.importing.reading.header import Naming
from matchdeck.importing.reading.source import DEFAULTS, Options
from serving.auth import tokens
from tests.support.api import bearer, serve
from tests.support.app_files import with_app_file
from tests.support.files import PERSON, everything, people_csv, stored_people, write
from tests.support.photos import SMALL_JPEG


@pytest.fixture
def load(db, tmp_path):
    def load(*people, options=DEFAULTS, **dialect):
        return import_profiles(db, write(tmp_path, people_csv(*people, **dialect)), options)

    return load


def test_a_person_arrives_as_the_api_would_have_stored_them(load, db):
    bio = 'Two lines,\nwith "quotes", \\N and 👩‍💻'
    load({"subject": "007", "bio": bio, "interests": " Rock  Climbing|JAZZ||jazz"})
    person = stored_people(db)["007"]
    assert (person["name"], person["birth_date"]) == ("Ada", date(1990, 6, 15))
    assert (person["gender"], person["interested_in"]) == (1, 6)
    assert (person["bio"], person["interests"]) == (bio, ["rock climbing", "jazz"])
    assert tuple(person[key] for key in geo.Position._fields) == geo.snap(48.8566, 2.3522)
    assert datetime.now(UTC) - person["last_active_at"] < timedelta(hours=1)


def test_other_spellings_give_the_same_person(load, db):
    other = {"subject": "b", "gender": "F", "interested_in": "Men, Non-Binary", "lat": "48,8566"}
    load({}, other | {"birth_date": "15.06.1990", "age_min": "25,0"}, delimiter=";")
    ada, b = (stored_people(db)[subject] for subject in ("ada", "b"))
    same = ("gender", "interested_in", "cell", "birth_date", "age_min")
    assert [ada[key] for key in same] == [b[key] for key in same]


def test_lists_and_empty_cells_as_databases_export_them(load, db):
    lists = ["hiking, café jazz", '{hiking,"café jazz"}', "['hiking', 'café jazz']"]
    lists += ['["hiking","caf\\u00e9 jazz"]', "Hiking;Café Jazz"]
    people = [{"subject": text, "interests": text, "bio": "NULL"} for text in lists]
    empty = [{"subject": f"no {text}", "interests": text, "bio": "\\N"} for text in ("{}", "NULL")]
    load(*people, *empty, {"interests": "rock, paper|", "interested_in": "{man,woman}"})
    stored = stored_people(db)
    assert all(stored[text]["interests"] == ["hiking", "café jazz"] for text in lists)
    assert stored["no {}"]["interests"] == stored["no NULL"]["interests"] == []
    assert (stored["ada"]["interests"], stored["ada"]["interested_in"]) == (["rock, paper"], 3)
    assert {person["bio"] for person in stored.values()} == {""}


def test_parquet_with_its_own_types(db, tmp_path):
    joined = datetime(2024, 1, 31, 18, 30, tzinfo=UTC)
    typed = {"birth_date": date(1990, 6, 15), "lat": 48.8566, "age_min": 25, "created_at": joined}
    table = pa.Table.from_pylist([PERSON | typed | {"interested_in": ["woman"], "bio": None}])
    pyarrow.parquet.write_table(table, tmp_path / "people.parquet")
    import_profiles(db, tmp_path / "people.parquet")
    person = stored_people(db)["ada"]
    assert (person["interested_in"], person["created_at"], person["bio"]) == (1, joined, "")


def test_each_bad_row_is_named_and_the_file_changes_nothing(load, db):
    faults = [
        ("gender", "robot"),
        ("birth_date", f"{datetime.now(UTC).year - 10}-01-01"),
        ("lat", "95"),
        ("lon", "NaN"),
        ("lon", ""),
        ("age_min", "50"),
        ("age_max", "40.5"),
        ("max_distance_km", "10,000"),
        ("name", "x" * 61),
        ("bio", "a\0b"),
        ("interests", "|".join(map(str, range(31)))),
        ("subject", "tab\tinside"),
    ]
    people = [{"subject": f"s{i}", column: value} for i, (column, value) in enumerate(faults)]
    good = {"bio": "", "interests": ""}
    with pytest.raises(MatchdeckError) as refusal:
        load(good, *people)
    for line, (column, _) in enumerate(faults, 3):
        assert f"line {line}: {column} " in str(refusal.value)
    assert not stored_people(db)

    outcome = load(good, *people, options=Options(skip_bad_rows=True))
    assert (outcome.rows, len(outcome.source.faults)) == ({"added": 1}, len(faults))


def test_a_subject_may_repeat_only_with_the_same_values(load):
    with pytest.raises(MatchdeckError, match="line 3: subject came earlier"):
        load({}, {"name": "Other"})
    assert load({}, {}).rows == {"added": 1, "left out as repeats": 1}


def test_a_file_with_only_a_header_imports_nobody(db, tmp_path):
    assert not import_profiles(db, write(tmp_path, ",".join(PERSON))).rows


def test_a_second_import_writes_nothing(load, db):
    load({})
    before = everything(db)
    assert load({}).rows == {"unchanged": 1}
    assert everything(db) == before


def test_a_corrected_file_replaces_what_it_has_and_keeps_the_rest(load, db):
    load({"bio": "Hello"})
    for name in ("Adah", "Adèle"):
        assert load({"name": name}).rows == {"updated": 1}
    assert [stored_people(db)["ada"][key] for key in ("name", "bio")] == ["Adèle", "Hello"]


def test_an_old_file_undoes_no_edit_ban_or_deletion(load, db, api, settings):
    people = [{"subject": subject} for subject in ("edits", "banned", "leaves")]
    load(*people)
    move = api.put(
        "/profile/location",
        json={"lat": 45.8, "lon": 4.8},
        headers=bearer(tokens.issue(settings, "edits")),
    )
    assert move.is_success
    db.execute("SELECT set_status(id, 'banned') FROM profiles WHERE subject = 'banned'")
    assert api.delete("/profile", headers=bearer(tokens.issue(settings, "leaves"))).is_success
    db.execute("SELECT add_bans('{long gone}', '{spam}')")

    outcome = load(*people, {"subject": "long gone"})
    assert outcome.rows == {"added": 1, "unchanged": 1, CHANGED_HERE: 1, "left out as erased": 1}
    stored = stored_people(db)
    assert stored["edits"]["cell"] == geo.snap(45.8, 4.8).cell
    assert stored["banned"]["status"] == stored["long gone"]["status"] == "banned"
    assert "leaves" not in stored


def as_subject(settings, subject):
    return bearer(tokens.issue(settings, subject))


def test_a_rehearsal_does_not_get_in_the_way_of_the_real_file(load, db, api, settings):
    old = {"paused": "no", "last_active_at": "2024-01-01"}
    load(*(old | {"subject": subject} for subject in ("looks", "edits")), {"paused": "yes"})
    looks = as_subject(settings, "looks")
    assert api.post("/profile/photos", files={"file": SMALL_JPEG}, headers=looks).is_success
    db.execute("UPDATE profiles SET last_active_at = now() WHERE subject = 'looks'")
    db.execute("UPDATE profiles SET bio = 'Mine' WHERE subject = 'edits'")
    db.execute("UPDATE profiles SET paused = false WHERE subject = 'ada'")

    new = {"name": "New", "paused": "yes", "last_active_at": "2024-02-01"}
    outcome = load(*(new | {"subject": subject} for subject in ("looks", "edits", "ada")))
    assert outcome.rows == {"updated": 1, CHANGED_HERE: 2}
    stored = stored_people(db)
    found = {subject: (person["name"], person["paused"]) for subject, person in stored.items()}
    assert found == {"looks": ("New", True), "edits": ("Ada", True), "ada": ("Ada", False)}
    assert len(stored["looks"]["photo_ids"]) == 1
    assert datetime.now(UTC) - stored["looks"]["last_active_at"] < timedelta(hours=1)


def test_a_column_that_may_hide_people_is_refused_until_it_is_dropped(load):
    columns = ["status", "Account Status", "state", "banned", "isBanned", "deleted_at", "HIDDEN"]
    for column in (*columns, "is_active"):
        with pytest.raises(MatchdeckError, match=f"column '{column}'.*--map.*--drop"):
            load({column: "1"})
    dropped = Options(naming=Naming(dropped=[column.lower() for column in columns]))
    outcome = load(dict.fromkeys(columns, "1"), options=dropped)
    assert (outcome.rows, outcome.source.ignored) == ({"added": 1}, [])


def test_columns_that_hide_nobody_are_only_ignored(load):
    others = dict.fromkeys(["relationship_status", "city", "state", "favourite_band", "urban"], "x")
    assert load(others).source.ignored == list(others)


def test_a_status_can_be_mapped_to_paused_but_a_ban_cannot(load, db):
    mapped = Options(naming=Naming({"status": "paused"}))
    with pytest.raises(MatchdeckError, match=r"line 2: paused .*bans file"):
        load({"status": "banned"}, options=mapped)
    load({"status": "Active"}, {"subject": "bo", "status": "hidden"}, options=mapped)
    assert {s: p["visible"] for s, p in stored_people(db).items()} == {"ada": True, "bo": False}


@pytest.mark.parametrize(("column", "paused"), [("hidden", True), ("is_active", False)])
def test_a_mapped_flag_is_read_the_way_round_that_its_name_says(load, db, column, paused):
    load({column: "t"}, options=Options(naming=Naming({column: "paused"})))
    assert stored_people(db)["ada"]["paused"] == paused


def test_a_hundred_miles_is_the_limit(load):
    assert load({"max_distance_km": "161"}).rows == {"added": 1}
    with pytest.raises(MatchdeckError, match="from 2 to 161"):
        load({"max_distance_km": "162"})


def test_attributes_filters_labels_and_plans_follow_the_app_file(load, db, settings):
    adopt(db, settings := with_app_file(settings))
    given = {"height_cm": "170,5", "goal": "Serious", "languages": "['en' 'FR']", "verified": "t"}
    wanted = {"filter_height_cm_min": "160", "filter_goal": "casual|unsure", "filter_verified": ""}
    load(given | wanted | {"gender": "Trans Woman", "plan": "Gold", "perfect_sunday": "None"})
    assert load({"gender": "trans woman", "goal": ""}).rows == {"updated": 1}
    with serve(settings, worker=False) as api:
        profile = api.get("/profile", headers=as_subject(settings, "ada")).json()
        plan = api.get("/entitlements", headers=as_subject(settings, "ada")).json()["plan"]
    assert (profile["gender"], plan) == ("trans woman", "gold")
    assert profile["attributes"] == {
        "height_cm": 170.5, "languages": ["en", "fr"], "verified": True, "perfect_sunday": "None"
    }  # fmt: skip
    filters = {"height_cm": {"min": 160}, "goal": ["casual", "unsure"]}
    assert profile["preferences"]["filters"] == filters
    for column, value in {"height_cm": "99", "goal": "x", "languages": "en|x", "plan": "x"}.items():
        with pytest.raises(MatchdeckError, match=f"line 2: {column} must be"):
            load({column: value})


def test_a_plan_follows_the_file_until_it_is_changed_here(load, db, settings):
    adopt(db, with_app_file(settings))
    for plan in ("gold", "", "gold"):
        load({"plan": plan})
        assert db.execute("SELECT plan_of(id) FROM profiles").fetchone() == (plan or None,)
    db.execute("DELETE FROM subscriptions")
    assert load({"plan": "gold"}).rows == {CHANGED_HERE: 1}


def test_a_deletion_that_is_under_way_is_waited_for(load, db, settings, stage, tmp_path):
    load({})
    deleting = stage.hold(
        "WITH gone AS (INSERT INTO erased_subjects VALUES (subject_hash('ada')))"
        " UPDATE profiles SET subject = 'blank', status = 'deleted'"
    )
    with connect(settings) as own:
        importing = stage.blocked(import_profiles, own, write(tmp_path, people_csv({})))
        deleting.commit()
        assert importing.result().rows == {"left out as erased": 1}
    assert list(stored_people(db)) == ["blank"]
