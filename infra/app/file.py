"""What the file may say, and reading it."""

import tomllib
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError

from features import attribute_features
from features.vocabulary import Gender
from infra.app.attributes import Attribute, Label, Table
from infra.errors import MatchdeckError

DEFAULT_PLAN = "free"
UNDERAGE = "underage"
MOST_ATTRIBUTES = 50
# An import names an attribute's column after it, so these are taken.
BUILT_IN = {
    *("subject", "name", "birth_date", "gender", "interested_in", "bio", "interests", "lat", "lon"),
    *("age_min", "age_max", "max_distance_km", "required_interests", "paused", "plan"),
    *("created_at", "last_active_at"),
}


def _not_built_in(name: str) -> str:
    if name in BUILT_IN:
        raise ValueError("every profile has a field of this name already")
    return name


def _not_a_group(label: str) -> str:
    if label in Gender.__members__:
        raise ValueError("this is a group, and needs no label")
    return label


def _not_a_misspelt_default(name: str) -> str:
    if name != DEFAULT_PLAN and name.lower() == DEFAULT_PLAN:  # or its limits would bind nobody
        raise ValueError(f"everyone's plan is spelt {DEFAULT_PLAN}")
    return name


AttributeName = Annotated[
    str, Field(pattern=r"^[a-z][a-z0-9_]{0,49}$"), AfterValidator(_not_built_in)
]
GenderLabel = Annotated[Label, AfterValidator(_not_a_group)]
PlanName = Annotated[Label, AfterValidator(_not_a_misspelt_default)]
Allowance = Annotated[int, Field(ge=0, le=1_000_000_000)]


class Plan(Table):
    """The defaults stop a bot and no person."""

    likes_per_day: Allowance = 500
    supers_per_day: Allowance = 5
    swipes_per_minute: Annotated[Allowance, Field(ge=100)] = 1000  # a full batch has to fit
    undo: bool = True
    see_likes: bool = True  # the cards of those who wait; without it, only their number


class ReportReason(Table):
    grave: bool | None = None  # one upheld report suspends the profile; by default, if under-age


class AppFile(Table):
    genders: dict[GenderLabel, Literal["woman", "man", "nonbinary"]] = Field(default={})
    attributes: dict[AttributeName, Attribute] = Field(default={}, max_length=MOST_ATTRIBUTES)
    plans: Annotated[
        dict[PlanName, Plan], AfterValidator(lambda plans: {DEFAULT_PLAN: Plan()} | plans)
    ] = Field(default={}, validate_default=True)
    report_reasons: dict[Label, ReportReason] = Field(default={})

    def plan(self, name: str | None) -> Plan:
        """Someone with no plan, or with a retired one, has everyone's."""
        return self.plans.get(name or DEFAULT_PLAN) or self.plans[DEFAULT_PLAN]

    @cached_property
    def shown_to_everyone(self) -> list[str]:
        return [name for name, each in self.attributes.items() if each.shown_to == "everyone"]

    @cached_property
    def shown_to_matches(self) -> list[str]:
        return [name for name, each in self.attributes.items() if each.shown_to != "nobody"]

    @cached_property
    def own_texts(self) -> list[str]:
        """The attributes in which people write freely."""
        declared = self.attributes.items()
        return [name for name, each in declared if each.type == "text" and each.set_by == "person"]

    def declared_of(self, values: dict[str, Any]) -> dict[str, Any]:
        """In the file's order, without the retired."""
        return {name: values[name] for name in self.attributes if name in values}

    @property
    def feature_names(self) -> list[str]:
        """What the ranker may learn from: every attribute but the texts."""
        return [
            feature
            for name, each in self.attributes.items()
            if each.type != "text"
            for feature in attribute_features.names(name, each.type, getattr(each, "options", ()))
        ]

    def accepts_reason(self, reason: str) -> bool:
        """Any reason, unless the file lists them. Being under age is always one."""
        return not self.report_reasons or reason in self.report_reasons or reason == UNDERAGE

    @property
    def grave_reasons(self) -> list[str]:
        marked = {name: r.grave for name, r in self.report_reasons.items() if r.grave is not None}
        return [name for name, is_grave in ({UNDERAGE: True} | marked).items() if is_grave]


def read_app_file(path: Path) -> AppFile:
    """A mistake is refused with its line or its key."""
    try:
        return AppFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise MatchdeckError(f"Fix MATCHDECK_APP: cannot read {path} ({error.strerror}).") from None
    except ValidationError as error:
        raise MatchdeckError(f"Fix {path}: {_first_mistake(error)}.") from None
    except ValueError as error:  # not TOML, or not UTF-8
        raise MatchdeckError(f"Fix {path}: {error}.") from None


def _first_mistake(error: ValidationError) -> str:
    """An unknown key comes first: a misspelt key is also a missing one."""
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key = [str(part) for part in first["loc"] if part != "[key]"]
    if key[0] == "attributes":
        del key[2:3]  # pydantic puts the attribute's type here
    rule = {
        "extra_forbidden": "there is no such key",
        "union_tag_invalid": "type must be number, choice, choices, flag or text",
        "union_tag_not_found": "type is missing",
        "string_pattern_mismatch": "a name is up to 50 of a-z, 0-9 and _, and starts with a letter",
        **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), "must be a table"),
    }.get(first["type"], first["msg"].removeprefix("Value error, "))
    return f"{'.'.join(key)}: {rule}"
