"""The demo's queries, with the test for a synthetic person written into them."""

from infra.store.postgres import load_queries

_RAW = load_queries(__file__)
SQL = {name: sql.replace("{is_synthetic}", _RAW["is_synthetic"]) for name, sql in _RAW.items()}
