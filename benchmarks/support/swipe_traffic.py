"""The swipes that the benchmark sends: 45% likes, and a match for every 77 swipes."""

import itertools
import random
from collections.abc import Iterator

from benchmarks.support.rows import Person
from benchmarks.support.wrk import request
from features.vocabulary import Decision
from infra.settings import Settings
from infra.store import keys
from infra.store.postgres import Connection
from infra.store.redis import connect_redis
from infra.store.served import Served
from serving.auth import tokens

LIKE_SHARE, MATCH_SHARE = 0.45, 0.013
ORIGIN = Served(1, 0, 3, 1, like_chance=0.4, like_back_chance=0.1).encode()
RELEASED_ORIGIN = ORIGIN[:8]  # it had no chances
ADMIRERS = f"""
    SELECT target, array_agg(swiper) FROM swipes s
    WHERE target = ANY(%s) AND decision >= {Decision.LIKE}
        AND NOT EXISTS (SELECT FROM swipes WHERE (swiper, target) = (s.target, s.swiper))
    GROUP BY target
"""

Body = dict[str, str | int]


class Traffic:
    """The first `swipers` people take turns, each swiping on people at random."""

    def __init__(
        self,
        settings: Settings,
        db: Connection,
        people: list[Person],
        swipers: int,
        origin: bytes = ORIGIN,
    ):
        self._settings, self._origin, self.swipers = settings, origin, swipers
        self._random = random.Random()  # unseeded, so that a kept database gets new swipes
        self._targets = [person.id for person in people]
        self._tokens = {person.id: person.token(settings) for person in people[:swipers]}
        self._id_tokens = {id: tokens.issue(settings, str(id)) for id in self._tokens}
        self._admirers = dict(db.execute(ADMIRERS, [list(self._tokens)]).fetchall())

    def textbook(self, path: str, count: int) -> list[bytes]:
        turns = self._turns(count)
        return [request("POST", path, self._id_tokens[id], self._swipe(id)) for id in turns]

    def singles(self, count: int, *, hot: bool = False) -> list[bytes]:
        """With `hot`, half of the likes go to one person."""
        swipes = [(swiper, [self._swipe(swiper)]) for swiper in self._turns(count)]
        if hot:
            star, fans = str(self._random.choice(self._targets)), itertools.cycle(self._tokens)
            likes = [i for i, (_, (body,)) in enumerate(swipes) if body["decision"] != "pass"]
            for i in likes[::2]:  # each from a new fan, since a repeat would store nothing
                swipes[i] = next(fans), [{**swipes[i][1][0], "target_id": star}]
        self._serve(swipes)
        return [request("POST", "/api/v1/swipes", self._tokens[id], body) for id, (body,) in swipes]

    def batches(self, count: int, size: int) -> list[bytes]:
        swipes = [(id, [self._swipe(id) for _ in range(size)]) for id in self._turns(count)]
        self._serve(swipes)
        path = "/api/v1/swipes/batch"
        return [request("POST", path, self._tokens[id], {"swipes": each}) for id, each in swipes]

    def _turns(self, count: int) -> Iterator[int]:
        order = self._random.sample(list(self._tokens), len(self._tokens))
        return itertools.islice(itertools.cycle(order), count)

    def _swipe(self, swiper: int) -> Body:
        draw, target = self._random.random(), self._random.choice(self._targets)
        if draw < MATCH_SHARE and self._admirers.get(swiper):
            target = self._admirers[swiper].pop()
        if target == swiper:
            return self._swipe(swiper)
        decision = "like" if draw < LIKE_SHARE else "pass"
        return {"target_id": str(target), "decision": decision, "client_time": 1_800_000_000_000}

    def _serve(self, swipes: list[tuple[int, list[Body]]]) -> None:
        """Leave in Redis what reading the decks would have: the origin of each card."""
        served: dict[int, dict[str | int, bytes]] = {}
        for swiper, bodies in swipes:
            served.setdefault(swiper, {}).update(
                {body["target_id"]: self._origin for body in bodies}
            )
        with connect_redis(self._settings) as redis, redis.pipeline(transaction=False) as pipeline:
            pipeline.flushall()
            for swiper, cards in served.items():
                pipeline.hset(keys.served(swiper), mapping=cards)
            pipeline.execute()
