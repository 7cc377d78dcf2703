"""One pass over Redis that removes erased people from every key, other people's included."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from infra.store import keys
from infra.store.decks import Deck
from infra.store.redis import Redis, load_script

REPLACE_DECK = load_script(__file__, "replace_deck.lua")
ID = re.compile(rb"\d{19}")
PAGE = 1000


def erase_from_redis(redis: Redis, people: Iterable[int]) -> None:
    erased = frozenset(people)
    scan = redis.scan_iter(count=PAGE)
    while page := list(islice(scan, PAGE)):
        named = {key.decode(errors="replace"): set(map(int, ID.findall(key))) for key in page}
        _send(redis, (("UNLINK", key) for key, ids in named.items() if ids & erased))
        for key_of, clean in ((keys.deck, _clean_decks), (keys.served, _clean_served)):
            clean(redis, [key for key, ids in named.items() if key in map(key_of, ids)], erased)


def _clean_decks(redis: Redis, names: list[str], erased: frozenset[int]) -> None:
    while names:  # again for those that the API changed in between
        values = _send(redis, (("GET", name) for name in names))
        changes = list(_cleaned(zip(names, values, strict=True), erased))
        done = _send(redis, (("EVAL", REPLACE_DECK, 1, *change) for change in changes))
        names = [name for (name, *_), replaced in zip(changes, done, strict=True) if not replaced]


def _cleaned(
    stored: Iterable[tuple[str, bytes | None]], erased: frozenset[int]
) -> Iterator[tuple[str, bytes, bytes]]:
    """The name, old value and new value of each deck that holds an erased person."""
    for name, value in stored:
        if value and not erased.isdisjoint((deck := Deck.decode(value)).cards.tolist()):
            kept = {card: source for card, source in deck.by_card().items() if card not in erased}
            yield name, value, deck.with_cards(kept).encode()


def _clean_served(redis: Redis, names: list[str], erased: frozenset[int]) -> None:
    served = zip(names, _send(redis, (("HKEYS", name) for name in names)), strict=True)
    found = ((name, card) for name, cards in served for card in cards if int(card) in erased)
    _send(redis, (("HDEL", name, card) for name, card in found))


def _send(redis: Redis, commands: Iterable[tuple[Any, ...]]) -> list[Any]:
    pipeline = redis.pipeline(transaction=False)
    for command in commands:
        pipeline.execute_command(*command)
    return pipeline.execute()
