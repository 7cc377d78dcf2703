"""Limits on age and gender. They follow the subject, so trying again does not get round them."""

from datetime import UTC, date, datetime, timedelta

from features.vocabulary import MIN_AGE
from infra.store.postgres import AsyncConnection, load_queries
from serving.auth.authenticator import LOCKED_OUT
from serving.core.problems import Invalid, Problem
from serving.core.services import Services
from serving.profiles.rules import check_birth_date

SQL = load_queries(__file__)

# Enough to mend a slip, or to change and think again. Each change shows who seeks both genders.
GENDER_CHANGES, GENDER_PERIOD = 2, timedelta(days=90)


class Underage(Problem):
    """This login gave a birth date under 18, and cannot sign up until then."""

    status, code = 403, "underage"


class GenderChangeLimit(Problem):
    """Gender can be changed twice in 90 days. Try again after `Retry-After` seconds."""

    status, code = 429, "gender_change_limit"


async def check_age(services: Services, subject: str, birth_date: date) -> None:
    """Refuse a birth date out of range. A minor is remembered until they come of age."""
    try:
        check_birth_date(birth_date)
    except ValueError as error:
        if birth_date <= datetime.now(UTC).date() < (adult_on := _birthday(birth_date, MIN_AGE)):
            await services.fetch(SQL["refuse_until_adult"], subject=subject, adult_on=adult_on)
        raise Invalid(f"body.birth_date: {error}") from None


async def refuse_if_shut_out(db: AsyncConnection, subject: str) -> None:
    ((sanction,),) = await (await db.execute(SQL["sanction"], {"subject": subject})).fetchall()
    if sanction:
        raise LOCKED_OUT.get(sanction, Underage)


async def count_gender_change(db: AsyncConnection, subject: str, gender: int) -> None:
    """Call it before saving, with the subject's profile locked, or else the subject."""
    about = {"subject": subject, "period": GENDER_PERIOD}
    ((last,),) = await (await db.execute(SQL["last_gender"], about)).fetchall()
    if last in (None, gender):
        return
    waits = [wait async for (wait,) in await db.execute(SQL["gender_waits"], about)]
    if len(waits) >= GENDER_CHANGES:
        raise GenderChangeLimit(retry_after=min(waits))
    await db.execute(SQL["count_gender_change"], about)


def _birthday(birth_date: date, age: int) -> date:
    """Counted from the first of the month, so that 29 February can become 1 March."""
    return date(birth_date.year + age, birth_date.month, 1) + timedelta(days=birth_date.day - 1)
