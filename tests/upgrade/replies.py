"""Comparing today's replies with the release's. All that it returned must be returned still."""

import json
import re
from datetime import datetime

# What is meant to differ, each as a pattern of "METHOD path: place in the reply".
INTENDED = (
    r"^GET /(matches|likes).*\.distance_km$",  # as it was at the like, so that no move shows
)

OPAQUE = r"\.(since|next_cursor)$"  # old ones are tried as requests instead
MADE_BY_A_WRITE = r"^POST .*\.(photo_id|url|thumbnail_url|report_id)$|/admin/reports: .*report_id$"
TIME = r"\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)"


def differences(api, calls, new_after=None):
    """Make the calls again. Times after `new_after`, and ids that a write makes, may differ."""
    found = []
    for call in calls:
        url, content = api.base_url.join(call["url"]), bytes.fromhex(call["content"])
        reply = api.request(call["method"], url, headers=call["headers"], content=content)
        old = _parsed(call["status"], bytes.fromhex(call["reply"]))
        new = _parsed(reply.status_code, reply.content)
        route = f"{call['method']} {url.path.removeprefix('/api/v1')}"
        if new_after and route == "GET /deck":  # built anew by each, and in an order of its own
            for each in (old, new):
                each["body"].get("cards", []).sort(key=lambda card: card["user_id"])
        found += [
            f"{place} was {then!r}, and is {now!r}"[:600]
            for place, then, now in _lost(old, new, f"{route}: ")
            if not _is_excused(place, then, now, new_after)
        ]
    return found


def _parsed(status, content):
    return {"status": status, "body": json.loads(content) if content[:1] == b"{" else content}


def _lost(old, new, place):
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from _lost(value, new.get(key, "missing"), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for one, other in zip(old, new, strict=True):
            yield from _lost(one, other, f"{place}[]")
    elif old != new:
        yield place, old, new


def _is_excused(place, old, new, new_after):
    if any(re.search(pattern, place) for pattern in INTENDED):
        return True
    if not (isinstance(old, str) and isinstance(new, str)) or new == "missing":
        return False
    if re.fullmatch(TIME, old) and re.fullmatch(TIME, new):
        times = datetime.fromisoformat(old), datetime.fromisoformat(new)
        return times[0] == times[1] or bool(new_after and min(times) > new_after)
    if place.endswith("url") and old.partition("?")[0] == new.partition("?")[0]:
        return True  # signed for a later half hour
    return bool(re.search(OPAQUE, place) or (new_after and re.search(MADE_BY_A_WRITE, place)))
