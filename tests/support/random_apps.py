"""App files drawn at random, people for them, and the rule of filters at its plainest."""

import json

from psycopg.types.json import Jsonb

TYPES = ["number", "choice", "choices", "flag"]


def random_app(rng):
    """`rng` is a `random.Random`. Returns the tables of up to twelve attributes, by name."""
    app = {}
    for number in range(rng.randint(1, 12)):
        table = {"type": rng.choice(TYPES), "filter": rng.random() < 0.9}
        if table["type"] == "number":
            ends = rng.choice([(0, 3), (-0.002, 0.002), (100, 250), (-(10**9), 10**9)])
            table["min"], table["max"] = ends
        elif table["type"] != "flag":
            table["options"] = [f"é {option}" for option in range(rng.choice([2, 3, 12]))]
        app[f"{table['type']}_{number}"] = table
    return app


def as_toml(app):
    return "\n".join(
        f"attributes.{name}.{key} = {json.dumps(value)}"
        for name, table in app.items()
        for key, value in table.items()
    )


def random_columns(app, rng):
    """For `World.person`. Filters end on or beside the values that people have."""
    attributes = {name: _value(table, rng) for name, table in app.items() if rng.random() < 0.9}
    wanted = rng.sample(list(app), min(len(app), rng.choice([0, 0, 1, 1, 3])))
    filters = {name: _filter(app[name], rng) for name in wanted}
    return {"attributes": Jsonb(attributes), "filters": Jsonb(filters)}


def _value(table, rng):
    match table:
        case {"type": "number", "min": low, "max": high}:
            return round(rng.choice([low, low + 0.001, (low + high) / 2, high - 0.001, high]), 3)
        case {"type": "choice", "options": options}:
            return rng.choice(options)
        case {"type": "choices", "options": options}:
            return rng.sample(options, rng.randint(1, len(options)))
    return rng.random() < 0.7


def _filter(table, rng):
    if table["type"] == "number":
        low, high = sorted(_value(table, rng) for _ in range(2))
        return rng.choice([{"min": low}, {"max": high}, {"min": low, "max": high}])
    return _value(table | {"type": "flag" if table["type"] == "flag" else "choices"}, rng)


def suited(db, app):
    """Every ordered pair of ids who pass each other's filters."""
    people = db.execute("SELECT id, attributes, filters FROM profiles").fetchall()
    allowed = {
        (one, other)
        for one, _, filters in people
        for other, attributes, _ in people
        if all(_passes(attributes.get(n), filters[n]) for n in filters if app[n]["filter"])
    }
    return {(one, other) for one, other in allowed if (other, one) in allowed and one != other}


def _passes(value, wanted):
    if value is None:
        return False
    if isinstance(wanted, dict):
        return wanted.get("min", value) <= value <= wanted.get("max", value)
    if isinstance(wanted, list):
        return any(each in wanted for each in (value if isinstance(value, list) else [value]))
    return value == wanted
