"""Every route of the API: who may call it, a good call, and the only keys that it may return.

The calls are in an order in which each succeeds on a `Scene`.
"""

from dataclasses import dataclass, field
from enum import Enum, auto

from tests.support.profiles import PREFERENCES, PROFILE


class Access(Enum):
    OPEN = auto()  # needs no token
    OWN = auto()  # is about the caller, and shows a stranger nothing of anyone else's
    DATA_RIGHT = auto()  # the same, and a ban does not take it away
    PRIVATE = auto()  # names something of the caller's, which is a 404 to a stranger
    ADMIN = auto()


def keys(plain="", **nested):
    """Dotted paths, as `keys_of` gives them."""
    inner = {f"{name}.{key}" for name, inside in nested.items() for key in inside}
    return frozenset({*plain.split(), *nested, *inner})


def keys_of(value):
    if isinstance(value, list):
        return frozenset().union(*map(keys_of, value))
    if isinstance(value, dict):
        return keys(**{name: keys_of(inside) for name, inside in value.items()})
    return frozenset()


def page(name, entry):
    return keys("next_cursor", **{name: entry})


@dataclass(frozen=True)
class Route:
    name: str  # the method and the path
    access: Access
    reply: frozenset = frozenset()
    json: object = None  # this and `query` may hold "{placeholders}" of the scene
    query: dict = field(default_factory=dict)
    path: dict = field(default_factory=dict)  # placeholder -> another one to use in its place


PHOTO = keys("photo_id url thumbnail_url")
CARD = keys("user_id name age gender distance_km bio interests common_interests", photos=PHOTO)
CARD |= keys("attributes active_lately super_like")
OWN_PROFILE = keys(
    "user_id name birth_date gender bio interests attributes paused held held_photos",
    photos=PHOTO,
    location=keys("lat lon"),
    preferences=keys("interested_in age_min age_max max_distance_km required_interests filters"),
)
OUTCOME = keys("decision matched match_id")
RECEIPT = keys("seq sent_at status")
MESSAGE = RECEIPT | keys("sender_id text client_msg_id")
MATCH = keys("match_id matched_at unread their_read_seq is_new", user=CARD, last_message=MESSAGE)
PUSH_CHOICES = keys("match message super_like")
EXPORT = keys(
    profile=OWN_PROFILE,
    account=keys("subject created_at last_active_at banned_at suspended_at")
    | keys("gender_changed_at removed_texts sent_cards vector"),
    swipes=keys("target_id decision swiped_at"),
    matches=keys("match_id user_id matched_at"),
    messages=keys("match_id text sent_at status"),
    blocks=keys("user_id active changed_at"),
    reports=keys("user_id reason details created_at"),
    devices=keys("token platform registered_at"),
    notifications=PUSH_CHOICES,
    boosts=keys("factor expires_at"),
    plans=keys("plan until"),
    active_days=keys("day area"),
)
REPORT = keys(
    "report_id reporter_id reported_id reason details created_at resolution",
    evidence=keys(
        "name age bio interests attributes sent_cards",
        photos=PHOTO,
        messages=RECEIPT | keys("sender text"),
    ),
)
CASE = keys(
    "kind user_id reason grave since",
    report=REPORT,
    message=MESSAGE | keys("match_id reason"),
    content=keys("content_id field text photo"),
)
PERSON = keys(
    "banned_for suspended_for",
    account=keys(
        "user_id subject paused created_at name age bio interests attributes", photos=PHOTO
    ),
)
DEAD_LETTER = keys("id event_id type user_id platform", attempts=keys("at outcome reason"))
AUDIT_ENTRY = keys("admin action user_id at", details=keys("factor minutes plan"))

POINT = {"lat": 48.851234, "lon": 2.347891}
SWIPE = {"target_id": "{user_id}", "decision": "like"}
TEXT = "meet me at the aquarium"
OPEN, OWN, DATA_RIGHT, PRIVATE, ADMIN = Access

ROUTES = [
    Route(
        "GET /photos/{photo_id}/{size}",
        OPEN,
        query={"expires": "{expires}", "signature": "{signature}"},
    ),
    Route("PUT /profile", OWN, OWN_PROFILE, PROFILE | {"location": POINT}),
    Route("GET /profile", OWN, OWN_PROFILE),
    Route("PUT /profile/preferences", OWN, OWN_PROFILE, PREFERENCES),
    Route("PUT /profile/location", OWN, OWN_PROFILE, POINT),
    Route("PUT /profile/visibility", OWN, OWN_PROFILE, {"paused": False}),
    Route("GET /profile/export", DATA_RIGHT, EXPORT),
    Route("PUT /profile/photos/order", PRIVATE, OWN_PROFILE, {"photo_ids": ["{photo_id}"]}),
    Route("POST /profile/photos", OWN, PHOTO),
    Route("DELETE /profile/photos/{photo_id}", PRIVATE),
    Route("GET /deck", OWN, keys("empty_reason", cards=CARD), query=POINT),
    Route("GET /users/{user_id}", OWN, CARD),
    Route("GET /likes", OWN, page("cards", CARD) | keys("total total_is_capped")),
    Route("GET /entitlements", OWN, keys("plan likes_left supers_left resets_at undo see_likes")),
    Route("POST /swipes", OWN, OUTCOME, SWIPE),
    Route("POST /swipes/batch", OWN, keys(results=OUTCOME), {"swipes": [SWIPE]}),
    Route("DELETE /swipes/{target_id}", OWN, OUTCOME, path={"target_id": "user_id"}),
    Route("GET /matches", OWN, page("matches", MATCH) | keys("closed since resync")),
    Route("GET /matches/{match_id}", PRIVATE, MATCH),
    Route(
        "POST /matches/{match_id}/messages", PRIVATE, RECEIPT, {"text": TEXT, "client_msg_id": "1"}
    ),
    Route("GET /matches/{match_id}/messages", PRIVATE, page("messages", MESSAGE)),
    Route("POST /matches/{match_id}/read", PRIVATE, keys("read_seq unread"), {"seq": 1}),
    Route("GET /badges", OWN, keys("unread_messages new_matches likes")),
    Route("PUT /profile/notifications", OWN, PUSH_CHOICES, {"match": False}),
    Route("GET /profile/notifications", OWN, PUSH_CHOICES),
    Route("PUT /devices/{token}", OWN, json={"platform": "apns"}),
    Route("DELETE /devices/{token}", OWN),
    Route("POST /users/{user_id}/block", OWN),
    Route("GET /blocks", OWN, page("blocks", keys("user_id name blocked_at"))),
    Route("DELETE /users/{user_id}/block", OWN),
    Route("POST /users/{user_id}/report", OWN, keys("report_id"), {"reason": "spam"}),
    Route("GET /admin/audit", ADMIN, page("entries", AUDIT_ENTRY)),
    Route("GET /admin/queue", ADMIN, page("cases", CASE)),
    Route("GET /admin/reports", ADMIN, page("reports", REPORT)),
    Route("POST /admin/reports/{report_id}/resolve", ADMIN, json={"resolution": "upheld"}),
    Route(
        "GET /admin/users",
        ADMIN,
        keys("user_id name status paused created_at"),
        query={"subject": "{subject}"},
    ),
    Route("GET /admin/users/{user_id}", ADMIN, PERSON),
    Route("POST /admin/held-content/{content_id}/release", ADMIN),
    Route("POST /admin/held-content/{content_id}/reject", ADMIN, path={"content_id": "other_text"}),
    Route("DELETE /admin/users/{user_id}/bio", ADMIN),
    Route("DELETE /admin/users/{user_id}/name", ADMIN),
    Route("PUT /admin/users/{user_id}/attributes", ADMIN, json={}),
    Route("DELETE /admin/users/{user_id}/attributes/{name}", ADMIN),
    Route("DELETE /admin/users/{user_id}/photos/{photo_id}", ADMIN, path={"photo_id": "its_photo"}),
    Route("POST /admin/users/{user_id}/suspension", ADMIN, json={"reason": "spam"}),
    Route(
        "GET /admin/suspensions",
        ADMIN,
        page("suspensions", keys("user_id subject reason suspended_at")),
    ),
    Route("DELETE /admin/users/{user_id}/suspension", ADMIN),
    Route("DELETE /admin/age-refusals", ADMIN, query={"subject": "minor"}),
    Route("PUT /admin/users/{user_id}/plan", ADMIN, keys("plan until"), {"plan": "free"}),
    Route("POST /admin/users/{user_id}/boost", ADMIN, keys("factor expires_at"), {}),
    Route("DELETE /admin/users/{user_id}/boost", ADMIN),
    Route("POST /admin/users/{user_id}/ban", ADMIN, json={"reason": "spam"}),
    Route("GET /admin/bans", ADMIN, page("bans", keys("user_id subject reason banned_at"))),
    Route("DELETE /admin/users/{user_id}/ban", ADMIN),
    Route("GET /admin/held-messages", ADMIN, page("messages", MESSAGE | keys("match_id reason"))),
    Route("POST /admin/held-messages/{match_id}/{seq}/release", ADMIN, RECEIPT),
    Route(
        "POST /admin/held-messages/{match_id}/{seq}/reject",
        ADMIN,
        RECEIPT,
        path={"seq": "other_seq"},
    ),
    Route("GET /admin/dead-letters", ADMIN, page("dead_letters", DEAD_LETTER)),
    Route("POST /admin/dead-letters/{letter_id}/replay", ADMIN, keys("replayed")),
    Route("POST /admin/dead-letters/replay", ADMIN, keys("replayed")),
    Route("POST /matches/{match_id}/unmatch", PRIVATE),
    Route("DELETE /profile", DATA_RIGHT),
]
