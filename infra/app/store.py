"""The app file that is in force, which Postgres remembers.

The API, the worker, `migrate` and an import adopt the file that they start with. Every process
then follows the one in force, so that none needs the file and no two can act on different ones.
"""

from collections.abc import Iterator

from features import traits
from features.vocabulary import Gender
from infra.app.attributes import AUDIENCES, Attribute, Number, Text
from infra.app.file import AppFile, read_app_file
from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store.postgres import Connection, load_queries

SQL = load_queries(__file__)
PEOPLE_PER_BATCH = 2000
INSTEAD = "declare an attribute of another name instead"


def in_force(db: Connection) -> AppFile:
    ((declared,),) = db.execute(SQL["in_force"]).fetchall()
    return AppFile.model_validate_json(declared)


def adopt(db: Connection, settings: Settings) -> AppFile:
    """Put the file of these settings in force, if they name one. Returns the one in force."""
    file = read_app_file(settings.app) if settings.app else in_force(db)
    if settings.app and file.model_dump_json() != in_force(db).model_dump_json():
        for key, harm in _harms(db, file):
            raise MatchdeckError(f"Fix {settings.app}: {key}: {harm}.")
        _remember(db, file)
    _apply_switched_filters(db)
    return file


def disagreement(db: Connection, settings: Settings) -> str | None:
    """What to tell the operator, if the file of these settings is not the one in force."""
    if settings.app and read_app_file(settings.app) != in_force(db):
        return (
            f"MATCHDECK_APP ({settings.app}) differs from the app file in force, which is the one"
            " used. To put it in force, run `matchdeck migrate` or restart the API with it."
        )
    return None


def _remember(db: Connection, file: AppFile) -> None:
    rows = [_row(name, attribute) for name, attribute in file.attributes.items()]
    with db.transaction():
        db.execute(SQL["lock"], prepare=False)
        db.execute(SQL["remember_file"], {"declared": file.model_dump_json()})
        db.execute(SQL["retire_others"], {"names": list(file.attributes)})
        db.cursor().executemany(SQL["remember_attribute"], rows)
        db.execute(SQL["assign_lanes"])


def _row(name: str, attribute: Attribute) -> dict[str, object]:
    low, high = (attribute.min, attribute.max) if isinstance(attribute, Number) else (None, None)
    return {"name": name, "code": traits.code(name), "low": low, "high": high} | dict(attribute)


def _harms(db: Connection, file: AppFile) -> Iterator[tuple[str, str]]:
    """The keys whose change would lose or misread what people have stored, and how."""
    before = in_force(db)
    names = {traits.code(name): name for (name,) in db.execute(SQL["attribute_names"])}
    for name, attribute in file.attributes.items():
        if (other := names.setdefault(traits.code(name), name)) != name:
            yield f"attributes.{name}", f"by rare chance it has the code of {other}; rename it"
        if attribute != before.attributes.get(name):
            for key, harm in _harms_to(db, name, attribute):
                yield f"attributes.{name}.{key}", harm
    for label, group in file.genders.items() - before.genders.items():
        if _anyone(db, "in_another_group", label=label, gender=int(Gender[group])):
            yield f"genders.{label}", "people with this label are matched as another group"


def _harms_to(db: Connection, name: str, new: Attribute) -> Iterator[tuple[str, str]]:
    if (old := db.execute(SQL["attribute"], {"name": name}).fetchone()) is None:
        return
    old_type, old_setter, old_audience = old
    if new.type != old_type and _anyone(db, "uses", name=name):
        yield "type", f"people have stored it as a {old_type}; {INSTEAD}"
    if (old_setter, new.set_by) == ("person", "admin") and _anyone(db, "uses", name=name):
        yield "set_by", f"people have set it for themselves; {INSTEAD}"
    is_wider = AUDIENCES.index(new.shown_to) > AUDIENCES.index(old_audience)
    if is_wider and _anyone(db, "uses", name=name):
        yield "shown_to", f"people gave it to be shown to {old_audience}; {INSTEAD}"
    if isinstance(new, Number) and _anyone(db, "below", name=name, least=new.min):
        yield "min", "people have stored smaller numbers"
    if isinstance(new, Number) and _anyone(db, "above", name=name, most=new.max):
        yield "max", "people have stored larger numbers"
    if isinstance(new, Text) and _anyone(db, "longer", name=name, most=new.max):
        yield "max", "people have stored longer texts"


def _anyone(db: Connection, query: str, **parameters: object) -> bool:
    return db.execute(SQL[query], parameters).fetchone() is not None


def _apply_switched_filters(db: Connection) -> None:
    """Encode anew whoever uses a filter's attribute. The next start finishes a broken run."""
    for name, is_on in db.execute(SQL["switched"]).fetchall():
        after = 0
        while after is not None:
            batch = {"name": name, "after": after, "limit": PEOPLE_PER_BATCH}
            ((after,),) = db.execute(SQL["encode_again"], batch).fetchall()
        db.execute(SQL["applied"], {"name": name, "filter": is_on})
