"""Whatever order things come in, every account agrees with its subject's blocks and sanctions."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.support import safety
from tests.support.api import serve
from tests.support.profiles import PROFILE
from tests.support.safety import SIGN_UP
from tests.support.swiping import reconcile, swipe
from tests.support.world import born

IMPORT_BLOCK = "SELECT add_blocks(ARRAY[%s], ARRAY[%s], '{}')"
SAME_PERSON = PROFILE | {"birth_date": born(30).isoformat()}
VERBS = {"like": 8, "block": 2, "unblock": 4, "report": 1, "pause": 1, "leave": 2, "sign up": 5}


def account(world, subject):
    return world.value("SELECT account_of(subject_hash(%s))", subject)


def are_separated(world, one, other):
    return world.value("SELECT is_blocked(%s, %s)", account(world, one), account(world, other))


def test_two_people_with_a_block_between_them_sign_up_at_once(stage, world):
    world.value(IMPORT_BLOCK, "ada", "bob")
    first = stage.hold(SIGN_UP, "ada")
    second = stage.waiting(SIGN_UP, "bob")
    first.commit()
    second.result()
    assert are_separated(world, "ada", "bob")


@pytest.mark.parametrize("signs_up_first", [False, True])
def test_a_sign_up_meets_the_block_and_the_ban_of_its_old_id(stage, world, signs_up_first):
    ada, old = world.person(), world.person()
    world.value("SELECT depart(%s)", old.id)
    world.db.execute("UPDATE profiles SET subject = 'blank' WHERE id = %s", [old.id])
    steps = [
        ("SELECT block(%s, %s), impose('banned', %s, '')", ada.id, old.id, old.id),
        (SIGN_UP, old.subject),
    ]
    first = stage.hold(*steps[signs_up_first])
    second = stage.waiting(*steps[not signs_up_first])
    first.commit()
    second.result()
    assert are_separated(world, ada.subject, old.subject)
    assert world.value("SELECT status FROM profiles WHERE subject = %s", old.subject) == "banned"


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_imports_give_one_result_in_any_order(world, order):
    steps = [
        lambda: [world.value(SIGN_UP, subject) for subject in ("ada", "bob")],
        lambda: world.value(IMPORT_BLOCK, "ada", "bob"),
        lambda: world.value("SELECT add_bans('{bob}', '{spam}')"),
    ]
    for place in order:
        steps[place]()
    assert [step() for step in steps[1:]] == [0, 0]
    assert are_separated(world, "ada", "bob")
    listed = world.db.execute("SELECT named, name FROM subject_blocks").fetchall()
    assert listed == [(account(world, "bob"), "New")]
    assert world.value("SELECT array_agg(id) FROM candidates") == [account(world, "ada")]


class Crowd:
    """Each person acts from a thread of their own, on ids that may be out of date by then."""

    def __init__(self, api, world, admin):
        self.api, self.admin = api, admin
        self.accounts = {person.subject: [person] for person in (world.person() for _ in range(5))}
        self.blocks = set()  # (subject, the account that they named), as the replies promised
        self.sanctions = set()  # (subject, route)
        self.reports = set()  # (subject, id)

    def live(self, subject, rng):
        others = [name for name in self.accounts if name != subject]
        for verb in rng.choices(list(VERBS), list(VERBS.values()), k=40):
            other = rng.choice(self.accounts[rng.choice(others)][-2:])
            reply = self.act(self.accounts[subject][-1], verb, other)
            excused = ("no_profile", "banned", "suspended", *["not_found"] * (verb == "like"))
            assert reply.is_success or reply.json()["code"] in excused, (verb, reply.text)
            if reply.is_success:
                self.note(subject, verb, other, reply)

    def act(self, me, verb, other):
        match verb:
            case "like":
                return swipe(self.api, me, other)
            case "pause":
                body = {"paused": other.id % 3 == 0}
                return self.api.put("/profile/visibility", json=body, headers=me.headers)
            case "leave":
                return self.api.delete("/profile", headers=me.headers)
            case "sign up":
                return self.api.put("/profile", json=SAME_PERSON, headers=me.headers)
        return getattr(safety, verb)(self.api, me, other)

    def note(self, subject, verb, other, reply):
        if verb in ("block", "report"):
            self.blocks.add((subject, other))
        if verb == "report":
            self.reports.add((other.subject, reply.json()["report_id"]))
        if verb == "unblock":
            self.blocks.discard((subject, other))
        if verb == "sign up":
            mine = self.accounts[subject]
            if (new := int(reply.json()["user_id"])) != mine[-1].id:
                mine.append(replace(mine[-1], id=new))

    def moderate(self, rng):
        for _ in range(30):
            subject, route = rng.choice(list(self.accounts)), rng.choice(["ban", "suspension"])
            imposes = rng.random() < 0.3
            if self.sanctions and not imposes:
                subject, route = rng.choice(sorted(self.sanctions))
            path = f"/admin/users/{rng.choice(self.accounts[subject]).id}/{route}"
            method = "POST" if imposes else "DELETE"
            self.api.request(method, path, json=safety.SPAM, headers=self.admin).raise_for_status()
            (self.sanctions.add if imposes else self.sanctions.discard)((subject, route))


@pytest.mark.parametrize("seed", range(3))
def test_nobody_sheds_anything_in_a_random_race(settings, world, admin, seed):
    with serve(settings) as api, ThreadPoolExecutor(6) as threads:  # the worker erases meanwhile
        crowd = Crowd(api, world, admin)
        runs = [threads.submit(crowd.moderate, random.Random(seed))]
        runs += [
            threads.submit(crowd.live, s, random.Random(f"{seed} {s}")) for s in crowd.accounts
        ]
        for run in runs:
            run.result()
        for subject, accounts in crowd.accounts.items():
            back = crowd.act(accounts[-1], "sign up", None)
            routes = {route for name, route in crowd.sanctions if name == subject}
            wanted = "banned" if "ban" in routes else "suspended" if routes else None
            assert back.json().get("code") == wanted
            about = safety.reports_about(api, admin, accounts[-1])
            filed = {report for name, report in crowd.reports if name == subject}
            assert {entry["report_id"] for entry in about} == filed
    reconcile(settings)

    assert crowd.blocks and any(len(accounts) > 1 for accounts in crowd.accounts.values())
    promised = {frozenset([subject, other.subject]) for subject, other in crowd.blocks}
    matched = "SELECT EXISTS (SELECT FROM inbox WHERE (person, other) = (%s, %s))"
    present = {subject: now for subject in crowd.accounts if (now := account(world, subject))}
    for one, other in itertools.permutations(present, 2):
        is_promised = {one, other} in promised
        assert are_separated(world, one, other) == is_promised
        if is_promised or (one, "ban") in crowd.sanctions:
            assert not world.value(matched, present[one], present[other])
