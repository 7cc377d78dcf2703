"""Reading and writing a person's own profile."""

from typing import Any

from features import geo
from features.vocabulary import Gender
from infra.store.postgres import load_queries
from serving.auth.authenticator import Identity, NoProfile, lock_subject
from serving.core.problems import Problem
from serving.core.services import Services
from serving.photos.links import Links
from serving.profiles.schemas import Location, Preferences, Profile, ProfileIn
from serving.safety import screening
from serving.safety.profile_limits import check_age, count_gender_change, refuse_if_shut_out

SQL = load_queries(__file__)


class BirthDateFixed(Problem):
    """A birth date cannot be changed."""

    status, code = 422, "birth_date_fixed"


async def save(services: Services, identity: Identity, profile: ProfileIn) -> Profile:
    subject, gender = identity.subject, int(Gender[profile.gender])
    await check_age(services, subject, profile.birth_date)
    texts = {"name": profile.name, "bio": profile.bio}
    screened = await screening.screen(services, subject, texts, profile.interests)
    columns = {
        "subject": subject,
        "gender": gender,
        "no_name": screening.NO_NAME,
        **{name: screened.passed.get(name) for name in texts},
        **profile.model_dump(include={"birth_date", "interests"}),
        **geo.snap(profile.location.lat, profile.location.lon)._asdict(),
        **_columns(profile.preferences),
    }
    async with services.transaction() as db:
        if not (await db.execute(SQL["lock"], columns)).rowcount:
            await lock_subject(db, subject)
        await count_gender_change(db, subject, gender)
        if (saved := await (await db.execute(SQL["save"], columns)).fetchone()) is None:
            await refuse_if_shut_out(db, subject)
            raise BirthDateFixed
        (person,) = saved
        await screening.hold(db, person, screened)
    identity.person = person
    return await read(services, person)


async def read(services: Services, person: int) -> Profile:
    row = await services.fetch_one(SQL["read"], person=person)
    if row is None:
        raise NoProfile
    return _profile(services, row)


async def set_preferences(services: Services, person: int, preferences: Preferences) -> None:
    await services.fetch(SQL["set_preferences"], person=person, **_columns(preferences))


async def set_paused(services: Services, person: int, paused: bool) -> None:
    await services.fetch(SQL["set_paused"], person=person, paused=paused)


async def move(services: Services, person: int, lat: float, lon: float) -> bool:
    """Put a person in the cell of this point. Nothing is written if they are in it already."""
    position = geo.snap(lat, lon)._asdict()
    return bool(await services.fetch(SQL["move"], person=person, **position))


def _columns(preferences: Preferences) -> dict[str, Any]:
    return preferences.model_dump() | {"interested_in": int(Gender.mask(preferences.interested_in))}


def _profile(services: Services, row: Any) -> Profile:
    columns = row._asdict()
    seeks = [gender.name for gender in Gender(row.interested_in)]
    return Profile.model_validate(
        columns
        | row.held_texts
        | {
            "held": list(row.held_texts),
            "held_photos": services.shared(Links).photos(row.held_photo_ids),
            "user_id": row.id,
            "gender": Gender(row.gender).name,
            "photos": services.shared(Links).photos(row.photo_ids),
            "location": Location(lat=row.lat, lon=row.lon),
            "preferences": columns | {"interested_in": seeks},
        }
    )
