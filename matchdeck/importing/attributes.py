"""The columns that the app file adds to a profiles file: attributes, and filters on them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from infra.app.attributes import Attribute, Choice, Choices, Flag, Number
from infra.app.file import AppFile
from matchdeck.importing.kind import Values
from matchdeck.importing.reading import columns
from matchdeck.importing.reading.lists import listed
from matchdeck.importing.reading.rows import Column, Rows

FILTER = "filter_"  # before an attribute's name. A number has two, which end in _min and _max
ENDS = ("min", "max")


def declared(app: AppFile) -> dict[str, Column]:
    """Each is read as JSON."""
    filters: dict[str, Column] = {}
    for name, attribute in _filtered(app).items():
        if isinstance(attribute, Number):
            filters |= {f"{FILTER}{name}_{end}": _value(attribute) for end in ENDS}
        elif isinstance(attribute, Flag):
            filters[FILTER + name] = _value(attribute)
        else:
            filters[FILTER + name] = _options(attribute)
    return filters | {name: _value(attribute) for name, attribute in app.attributes.items()}


def gathered(app: AppFile, rows: Rows, values: Values) -> Values:
    """One JSON object of attributes and one of filters, of those that the file has columns for."""
    attributes = {name: values[name] for name in app.attributes if name in rows}
    filters = {}
    for name, attribute in _filtered(app).items():
        if FILTER + name in rows:
            filters[name] = values[FILTER + name]
        elif isinstance(attribute, Number):
            ends = {end: f"{FILTER}{name}_{end}" for end in ENDS}
            if given := {end: values[column] for end, column in ends.items() if column in rows}:
                check = _checking(attribute.check_filter, json.loads)
                filters[name] = rows.parse(ends["min"], check, pa.string(), _objects(rows, given))
    objects = {"attributes": _objects(rows, attributes), "filters": _objects(rows, filters)}
    return dict.fromkeys(declared(app)) | objects


def one_of(options: Iterable[str]) -> Callable[[str], str]:
    """Finds an option however it is cased or spaced, unless that is all that sets two apart."""
    spellings: dict[str, list[str]] = {}
    for option in options:
        spellings.setdefault(columns.plain(option), []).append(option)
    found = {word: alike[0] for word, alike in spellings.items() if len(alike) == 1}
    return lambda cell: found.get(columns.plain(cell), cell)


def _filtered(app: AppFile) -> dict[str, Attribute]:
    return {name: attribute for name, attribute in app.attributes.items() if attribute.filter}


def _value(attribute: Attribute) -> Column:
    match attribute:
        case Choices():
            return _options(attribute)
        case Choice():
            column = columns.parsed(one_of(attribute.options), pa.string())
            column = replace(column, literal=attribute.options)
        case Number():
            column = columns.number(attribute.min, attribute.max)
        case Flag():
            column = columns.FLAG
        case _:
            column = columns.text(attribute.max)

    def read(rows: Rows, name: str) -> pa.Array:
        return rows.parse(name, _checking(attribute.check), pa.string(), column.read(rows, name))

    return replace(column, read=read, optional=True)


def _options(attribute: Any) -> Column:
    option = one_of(attribute.options)
    check = _checking(attribute.check_filter, lambda items: list(map(option, items)))
    return replace(listed(check, pa.string()), optional=True, literal=attribute.options)


def _checking(
    check: Callable[[Any], Any], read: Callable[[Any], Any] = lambda value: value
) -> Callable[[Any], str]:
    return lambda value: json.dumps(check(read(value)))


def _objects(rows: Rows, members: Values) -> pa.Array:
    parts: list[Any] = [pa.repeat("{", len(rows.lines))]
    for place, (name, values) in enumerate(members.items()):
        parts += [f'{"," if place else ""}"{name}":', values.fill_null("null")]
    return pc.binary_join_element_wise(*parts, "}", "")
