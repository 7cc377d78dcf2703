"""Random actions from several connections, checked against a model of the promises."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest

from features.vocabulary import Decision
from tests.support.swiping import reconcile, state, stored, swipe, undo, upsert

WEIGHTS = {"like": 8, "super": 1, "pass": 2, "undo": 6, "block": 1, "unblock": 4, "unmatch": 1}
PAUSES = ("pause", "resume")


@dataclass
class Pair:
    """What should be true of two people, if actions on them come one at a time."""

    decisions: dict = field(default_factory=dict)
    revisions: dict = field(default_factory=dict)
    blockers: set = field(default_factory=set)
    state: str = "none"
    is_gone: bool = False

    def apply(self, actor, verb, is_other_paused=False):
        """Returns the status of a swipe or an undo."""
        if verb in ("block", "unmatch", "delete"):
            self.state = "none" if self.state == "none" else "closed"
        if verb == "block":
            self.blockers.add(actor)
        elif verb == "unblock":
            self.blockers.discard(actor)
        elif verb == "delete":
            self.is_gone = True
        elif verb != "unmatch":
            if self.is_gone:
                return 404
            if verb == "undo" and self.state != "none":
                return 409
            is_out_of_reach = self.blockers or self.state == "closed" or is_other_paused
            if is_out_of_reach and (verb != "undo" or actor not in self.revisions):
                return 404
            if (verb == "undo") == (actor in self.decisions):
                self.revisions[actor] = self.revisions.get(actor, 0) + 1
                if self.decisions.pop(actor, None) is None:
                    self.decisions[actor] = verb
        likes = sum(decision != "pass" for decision in self.decisions.values())
        if likes == 2 and self.state == "none" and not self.blockers and not self.is_gone:
            self.state = "active"
        return 200


def act(api, world, actor, other, verb):
    if verb == "undo":
        return undo(api, actor, other)
    if verb == "delete":
        return api.delete("/profile", headers=actor.headers)
    if verb in PAUSES:
        body = {"paused": verb == "pause"}
        return api.put("/profile/visibility", json=body, headers=actor.headers)
    if verb in ("block", "unblock"):
        method = "POST" if verb == "block" else "DELETE"
        return api.request(method, f"/users/{other.id}/block", headers=actor.headers)
    if verb == "unmatch":
        query = "SELECT coalesce(max(match_id), 1) FROM pairs WHERE (low, high) = (%s, %s)"
        match_id = world.value(query, *sorted([actor.id, other.id]))
        return api.post(f"/matches/{match_id}/unmatch", headers=actor.headers)
    return swipe(api, actor, other, verb)


def script(rng, couple, length):
    verbs = rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=length)
    return [(*rng.sample(couple, 2), verb) for verb in verbs]


def events(db, a, b):
    query = """
        SELECT type, recipient FROM outbox JOIN pairs USING (match_id)
        WHERE (low, high) = (%s, %s) ORDER BY 1, 2"""
    return db.execute(query, sorted([a.id, b.id])).fetchall()


def events_due(pair_state, a, b):
    kinds = {"none": [], "active": ["match"], "closed": ["match", "unmatch"]}[pair_state]
    return [(kind, person) for kind in kinds for person in sorted([a.id, b.id])]


@pytest.mark.parametrize("seed", [1, 2])
def test_every_reply_and_row_is_the_models(settings, bare_api, world, db, seed):
    """Couples share people, groups and locks, but each couple's actions keep their order."""
    rng, people = random.Random(seed), [world.person() for _ in range(8)]
    models = {couple: Pair() for couple in itertools.combinations(people, 2)}

    paused, seen = set(), set()

    def play(couple, steps):
        model = models[couple]
        for actor, other, verb in steps:
            reply = act(bare_api, world, actor, other, verb)
            if verb == "block" and reply.status_code == 404:
                assert actor == people[0]  # who has deleted their account
                continue
            status = model.apply(actor, verb, other in paused)
            seen.add((verb, reply.status_code, other in paused))
            assert reply.status_code < 500
            if verb == "unblock":  # stands for the reconciler, whose timing the model cannot know
                upsert(settings, (actor, other))
            elif verb not in ("block", "unmatch"):
                assert reply.status_code == status
                assert status != 200 or reply.json() | {"match_id": None} == {
                    "decision": model.decisions.get(actor, "undone"),
                    "matched": model.state == "active",
                    "match_id": None,
                }

    with ThreadPoolExecutor(8) as threads:
        for pausing in (people[:0], people[1:4], people[4:6]):  # between rounds, in a known order
            for person in paused ^ set(pausing):
                verb = "resume" if person in paused else "pause"
                act(bare_api, world, person, None, verb).raise_for_status()
            paused = set(pausing)
            list(threads.map(play, models, [script(rng, couple, 3) for couple in models]))
        act(bare_api, world, people[0], None, "delete")
        for couple, model in models.items():
            if people[0] in couple:
                model.apply(people[0], "delete")
        list(threads.map(play, models, [script(rng, couple, 5) for couple in models]))
    reconcile(settings)
    assert {("like", 404, True), ("undo", 200, True), ("undo", 409, False)} <= seen
    assert {model.state for model in models.values()} == {"none", "active", "closed"}
    for (a, b), model in models.items():
        assert state(db, a, b) == model.state
        assert events(db, a, b) == events_due(model.state, a, b)
        for actor, other in ((a, b), (b, a)):
            decision = Decision[model.decisions.get(actor, "undone").upper()]
            assert (stored(db, actor, other) or (0, 0)) == (decision, model.revisions.get(actor, 0))


@pytest.mark.parametrize("seed", [1, 2])
def test_the_promises_hold_in_any_interleaving(settings, bare_api, world, db, seed):
    """Actions on one couple race with each other, with pauses, deletions and the reconciler."""
    rng, people = random.Random(seed), [world.person() for _ in range(10)]
    couples = list(itertools.combinations(people, 2))
    steps = [step for couple in couples for step in script(rng, couple, 8)]
    lone = [(person, None, verb) for person in people for verb in PAUSES]
    for step in [*lone, *((person, None, "delete") for person in people[:2])]:
        steps.insert(rng.randrange(len(steps)), step)
    with ThreadPoolExecutor(9) as threads:
        replies = [threads.submit(act, bare_api, world, *step) for step in steps]
        while not replies[-1].done():
            reconcile(settings)
        history = [(*step, reply.result()) for step, reply in zip(steps, replies, strict=True)]
    reconcile(settings)
    assert max(reply.status_code for *_, reply in history) < 500
    assert {verb for *_, verb, reply in history if reply.is_success} >= {
        *("like", "pass", "undo", "block", "delete", *PAUSES)
    }
    assert sum(reply.is_success for *_, reply in history) > len(history) / 3
    assert any(state(db, *couple) != "none" for couple in couples)
    for a, b in couples:
        done = [(who, verb, r) for who, other, verb, r in history if {who, other} == {a, b}]
        done = [(who, verb, reply) for who, verb, reply in done if reply.is_success]
        pair_state = state(db, a, b)
        standing = {x: (stored(db, x, y) or [0])[0] for x, y in ((a, b), (b, a))}
        is_apart = world.value("SELECT is_blocked(%s, %s)", a.id, b.id) or a in people[:2]
        is_mutual = min(standing.values()) >= Decision.LIKE
        assert events(db, a, b) == events_due(pair_state, a, b)
        assert pair_state == "none" or is_mutual, "invented, or undone after matching"
        assert pair_state != "none" or not is_mutual or is_apart, "missing"
        assert pair_state != "active" or not is_apart
        for who, verb, reply in done:
            if verb == "unmatch":
                assert pair_state == "closed"
            elif verb in ("like", "super", "pass"):
                assert pair_state != "none" or not reply.json()["matched"]
                if (who, "undo") not in [step[:2] for step in done]:
                    assert standing[who] == Decision[reply.json()["decision"].upper()], "lost"
