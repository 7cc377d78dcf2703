from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet
import pytest

from features import geo
from infra.errors import MatchdeckError
from matchdeck.importing.profiles import import_profiles
from matchdeck.importing.source import DEFAULTS, Options
from serving.auth import tokens
from tests.support.api import bearer
from tests.support.files import PERSON, everything, people_csv, stored_people, write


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
    assert (outcome.added, outcome.unchanged, len(outcome.source.faults)) == (1, 0, len(faults))


def test_a_subject_may_repeat_only_with_the_same_values(load):
    with pytest.raises(MatchdeckError, match="line 3: subject came earlier"):
        load({}, {"name": "Other"})
    outcome = load({}, {})
    assert (outcome.added, outcome.unchanged) == (1, 1)


def test_a_file_with_only_a_header_imports_nobody(db, tmp_path):
    assert import_profiles(db, write(tmp_path, ",".join(PERSON))).added == 0


def test_a_second_import_writes_nothing(load, db):
    load({})
    before = everything(db)
    assert load({}).unchanged == 1
    assert everything(db) == before


def test_a_corrected_file_replaces_what_it_has_and_keeps_the_rest(load, db):
    load({"bio": "Hello"})
    for name in ("Adah", "Adèle"):
        assert load({"name": name}).updated == 1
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
    assert (outcome.added, outcome.updated, outcome.departed) == (0, 0, 2)
    stored = stored_people(db)
    assert stored["edits"]["cell"] == geo.snap(45.8, 4.8).cell
    assert stored["banned"]["status"] == "banned"
    assert "leaves" not in stored
