"""Another engine can hold swipes only while nothing goes round the store."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[4]
PRODUCT = ("dags", "features", "infra", "matchdeck", "models", "serving", "spark_jobs")
STORE = (
    "infra/store/swipes/postgres/",
    "infra/schema/functions/swipe_store.sql",
    "infra/schema/migrations/",
    "infra/schema/schema.sql",
)


def files_matching(pattern):
    found = (path for folder in PRODUCT for path in (ROOT / folder).rglob("*"))
    sources = (path for path in found if path.suffix in (".py", ".sql"))
    matching = (path for path in sources if re.search(pattern, path.read_text(encoding="utf-8")))
    return {path.relative_to(ROOT).as_posix() for path in matching}


def test_only_the_store_names_its_tables():
    table = r"(swipes(_\d)?|likes_given)\b"
    naming = files_matching(
        rf"\b(FROM|JOIN|INTO|UPDATE|TABLE|COPY|ANALYZE|VACUUM|TRUNCATE|USING|ON)\s+{table}"
        rf"|'{table}'::regclass|rows_of\(f?.{table}|infra\.store\.swipes\.postgres"
    )
    assert "infra/store/swipes/postgres/queries.sql" in naming
    assert {path for path in naming if not path.startswith(STORE)} == {
        "infra/store/swipes/__init__.py"  # which chooses the store
    }


def test_only_one_file_spells_a_decisions_code():
    spelling = files_matching(r"\bdecision\s*(=|<>|<=?|>=?|IN \()\s*\d")
    assert spelling == {
        "infra/schema/functions/values.sql",
        "infra/schema/migrations/0002_swipes.sql",  # released, and since replaced
    }
