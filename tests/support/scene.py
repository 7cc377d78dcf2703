"""One person, with something behind every route."""

import json
import re
import uuid

import httpx
from psycopg.types.json import Jsonb

from serving.auth import tokens
from tests.support.api import bearer
from tests.support.chat import Side
from tests.support.photos import SMALL_JPEG, upload
from tests.support.profiles import MINOR, sign_up
from tests.support.routes import Access


class Scene:
    def __init__(self, api, world):
        self.api = api
        self.admin = world.admin_headers()
        self.ada = ada = sign_up(api, world.settings, "ada")
        self.partner, self.neighbour, fan, pest = (world.person(bio="hi") for _ in range(4))
        photo, _, its_photo, *_ = [
            upload(api, one).json() for one in (ada, self.partner, self.neighbour, fan, pest)
        ]
        world.swipe(fan, ada)

        match = world.match(ada, self.partner)
        Side(api, ada, match).say("hello")
        held = [Side(api, self.partner, match).say("use moneygram")["seq"] for _ in range(2)]
        Side(api, pest, world.match(ada, pest)).say("an insult")
        report = api.post(f"/users/{pest.id}/report", json={"reason": "abuse"}, headers=ada.headers)
        api.put("/devices/f00d", json={"platform": "apns"}, headers=ada.headers)
        api.put(f"/admin/users/{ada.id}/plan", json={"plan": "free"}, headers=self.admin)
        api.post(f"/admin/users/{ada.id}/boost", json={}, headers=self.admin)
        api.put("/profile", json=MINOR, headers=bearer(tokens.issue(world.settings, "minor")))
        texts = [_held_bio(world, person) for person in (fan, pest)]

        self.values = {
            "subject": ada.subject,
            "user_id": self.neighbour.id,
            "match_id": match,
            "seq": held[0],
            "other_seq": held[1],
            "photo_id": photo["photo_id"],
            "its_photo": its_photo["photo_id"],
            "content_id": texts[0],
            "other_text": texts[1],
            "size": "card",
            "name": "perfect_sunday",
            **httpx.URL(photo["url"]).params,
            "token": "c0ffee" * 10,
            "report_id": report.json()["report_id"],
            "letter_id": _dead_letter(world, ada, match),
        }

    def call(self, route, headers=None):
        """By default, as the one who may."""
        if headers is None:
            headers = self.admin if route.access is Access.ADMIN else self.ada.headers
        values = self.values | {name: self.values[other] for name, other in route.path.items()}
        request = json.dumps([route.name, route.query, route.json])
        name, query, body = json.loads(re.sub(r"{(\w+)}", lambda m: str(values[m[1]]), request))
        files = {"file": SMALL_JPEG} if name == "POST /profile/photos" else None
        return self.api.request(
            *name.split(), params=query, json=body, files=files, headers=headers
        )


def _held_bio(world, person):
    held = {"person": person.id, "field": "bio", "value": "use moneygram", "reason": "term"}
    return world.insert("held_content", held, returning="id")


def _dead_letter(world, person, match):
    attempt = {"at": "2027-01-01T00:00:00Z", "outcome": "dead", "reason": "Forbidden"}
    push = {"event_id": uuid.uuid4(), "recipient": person.id, "match_id": match, "type": "match"}
    fate = {"platform": "apns", "token": "f00d", "state": "dead", "history": Jsonb([attempt])}
    return world.insert("pushes", push | fate, returning="id")
