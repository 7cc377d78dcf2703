"""Reading and writing a person's own profile."""

from typing import Any, NamedTuple

from psycopg.types.json import Jsonb

from features import geo
from features.vocabulary import Gender
from infra.app.file import AppFile
from infra.app.values import Values, checked_attributes, checked_filters, gender_and_label
from infra.store.postgres import load_queries
from serving.auth.authenticator import Identity, NoProfile, lock_subject
from serving.core.app_file import app_file
from serving.core.problems import Problem
from serving.core.services import Services
from serving.photos.links import Links
from serving.profiles.attributes import refusing
from serving.profiles.cards import gender_name
from serving.profiles.schemas import Location, Preferences, Profile, ProfileIn
from serving.safety import screening
from serving.safety.profile_limits import check_age, count_gender_change, refuse_if_shut_out

SQL = load_queries(__file__)


class BirthDateFixed(Problem):
    """A birth date cannot be changed."""

    status, code = 422, "birth_date_fixed"


class Stored(NamedTuple):
    """What a write needs to know of the profile that it replaces."""

    gender: int
    gender_label: str | None
    attributes: Values
    filters: Values


def _stored(row: Any) -> Stored:
    return Stored(*row) if row else Stored(0, None, {}, {})


async def save(services: Services, identity: Identity, profile: ProfileIn) -> Profile:
    subject, file = identity.subject, app_file(services)
    await check_age(services, subject, profile.birth_date)
    texts = {"name": profile.name, "bio": profile.bio, **_text_attributes(file, profile)}
    screened = await screening.screen(services, subject, texts, profile.interests)
    async with services.transaction() as db:
        if (row := await (await db.execute(SQL["lock"], {"subject": subject})).fetchone()) is None:
            await lock_subject(db, subject)
        stored = _stored(row)
        gender, label = _gender(file, profile.gender, stored)
        columns = {
            "subject": subject,
            "gender": gender,
            "gender_label": label,
            "no_name": screening.NO_NAME,
            "name": screened.passed.get("name"),
            "bio": screened.passed.get("bio"),
            "attributes": Jsonb(_attributes(file, profile, stored, screened.passed)),
            **profile.model_dump(include={"birth_date", "interests"}),
            **geo.snap(profile.location.lat, profile.location.lon)._asdict(),
            **_columns(file, profile.preferences, stored, place="body.preferences"),
        }
        await count_gender_change(db, subject, gender)
        if (saved := await (await db.execute(SQL["save"], columns)).fetchone()) is None:
            await refuse_if_shut_out(db, subject)
            raise BirthDateFixed
        (person,) = saved
        await screening.hold(db, person, screened)
    identity.person = person
    return await read(services, person)


async def read(services: Services, person: int, *, with_retired: bool = False) -> Profile:
    row = await services.fetch_one(SQL["read"], person=person)
    if row is None:
        raise NoProfile
    return _profile(services, row, with_retired)


async def set_preferences(services: Services, person: int, preferences: Preferences) -> None:
    async with services.transaction() as db:
        row = await (await db.execute(SQL["lock_by_id"], {"person": person})).fetchone()
        columns = _columns(app_file(services), preferences, _stored(row), place="body")
        await db.execute(SQL["set_preferences"], {"person": person, **columns})


async def set_paused(services: Services, person: int, paused: bool) -> None:
    await services.fetch(SQL["set_paused"], person=person, paused=paused)


async def move(services: Services, person: int, lat: float, lon: float) -> bool:
    """Put a person in the cell of this point. Nothing is written if they are in it already."""
    position = geo.snap(lat, lon)._asdict()
    return bool(await services.fetch(SQL["move"], person=person, **position))


def _gender(file: AppFile, name: str, stored: Stored) -> tuple[int, str | None]:
    if name == stored.gender_label:  # even if it is retired
        return stored.gender, name
    with refusing("body.gender: "):
        gender, label = gender_and_label(file, name)
    return int(gender), label


def _text_attributes(file: AppFile, profile: ProfileIn) -> dict[str, str]:
    """By the names under which they are screened. A blank is empty."""
    sent = {name: profile.attributes.get(name) for name in file.own_texts}
    with refusing("body.attributes."):
        texts = checked_attributes(file, sent, {}, by="person")
    return {screening.ATTRIBUTE + name: texts.get(name, "") for name in sent}


def _attributes(
    file: AppFile, profile: ProfileIn, stored: Stored, passed: dict[str, str]
) -> Values:
    """A text that has not `passed` leaves the stored one."""
    texts = {
        name: passed.get(screening.ATTRIBUTE + name, stored.attributes.get(name))
        for name in file.own_texts
    }
    with refusing("body.attributes."):
        return checked_attributes(file, profile.attributes | texts, stored.attributes, by="person")


def _columns(file: AppFile, preferences: Preferences, stored: Stored, place: str) -> dict[str, Any]:
    with refusing(f"{place}.filters."):
        filters = checked_filters(file, preferences.filters, stored.filters)
    seeks = int(Gender.mask(preferences.interested_in))
    return dict(preferences) | {"interested_in": seeks, "filters": Jsonb(filters)}


def _profile(services: Services, row: Any, with_retired: bool) -> Profile:
    file, columns = app_file(services), row._asdict()
    attributes, filters = row.attributes | screening.attributes_in(row.held_texts), row.filters
    if not with_retired:
        attributes, filters = file.declared_of(attributes), file.declared_of(filters)
        filters = {name: filters[name] for name in filters if file.attributes[name].filter}
    seeks = [gender.name for gender in Gender(row.interested_in)]
    return Profile.model_validate(
        columns
        | row.held_texts
        | {
            "held": list(row.held_texts),
            "held_photos": services.shared(Links).photos(row.held_photo_ids),
            "user_id": row.id,
            "gender": gender_name(row),
            "attributes": attributes,
            "photos": services.shared(Links).photos(row.photo_ids),
            "location": Location(lat=row.lat, lon=row.lon),
            "preferences": columns | {"interested_in": seeks, "filters": filters},
        }
    )
