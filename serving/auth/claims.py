"""Reading the claims of a provider's token, whose signature has been checked."""

import json
from collections.abc import Collection
from typing import Any

import jwt

SPACED_LISTS = ("scope", "scp")


def check_audience(claims: dict[str, Any], ours: Collection[str]) -> None:
    """A token that names no audience is for the app that it was issued to."""
    name = "aud" if claims.get("aud") or "azp" not in claims else "azp"
    if not any(value in ours for value in _listed(claims.get(name)) if isinstance(value, str)):
        raise jwt.InvalidAudienceError(f"its {name}, {claims.get(name)!r}, is not our audience")


def satisfies(claims: dict[str, Any], rule: str) -> bool:
    """`rule` is a name whose value has to be true, or `name=value`."""
    name, _, wanted = rule.partition("=")
    value = _find(claims, name)
    if not wanted:
        return value is True
    values = value.split() if name in SPACED_LISTS and isinstance(value, str) else _listed(value)
    return value is not None and wanted in map(_as_text, values)


def _find(claims: Any, path: str) -> Any:
    """A dot leads into an object, but can be part of a name too: `https://example.com/roles`."""
    if not isinstance(claims, dict):
        return None
    if path in claims:
        return claims[path]
    outer = max((name for name in claims if path.startswith(f"{name}.")), key=len, default=None)
    return None if outer is None else _find(claims[outer], path.removeprefix(f"{outer}."))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
