"""Swipes as rows to learn from: one structured array, which slices and concatenates as any."""

from collections.abc import Collection

import numpy as np
from numpy.lib.recfunctions import require_fields, structured_to_unstructured

from features import catalog
from features.people import People
from features.ragged import Array
from models.scoring.rankers import simple_order


def layout(extra: tuple[str, ...] = ()) -> np.dtype[np.void]:
    """`extra` names features to have beside those of the catalog."""
    return np.dtype(
        [
            ("at", "<f8"),  # Unix seconds
            ("viewer", "<i8"),
            ("candidate", "<i8"),
            ("liked", "?"),
            ("at_random", "?"),  # the card was drawn at random, and no model chose it
            ("simple_order", "<f4"),
            # Of the viewer, for results by group.
            ("gender", "u1"),
            ("age", "u1"),
            ("tenure_days", "<f4"),
            ("features", [(name, "<f4") for name in dict.fromkeys([*catalog.FEATURES, *extra])]),
        ]
    )


def describe(
    viewers: People, candidates: People, liked: Array, dtype: np.dtype[np.void] | None = None
) -> Array:
    """An example per swipe. The people are as they were before it, and their `now` is its time."""
    examples = np.zeros(len(liked), layout() if dtype is None else dtype)
    examples["at"], examples["liked"] = viewers.now, liked
    examples["viewer"], examples["candidate"] = viewers.id, candidates.id
    examples["simple_order"] = simple_order(viewers, candidates)
    examples["gender"], examples["age"] = viewers.gender, viewers.age
    examples["tenure_days"] = catalog.tenure_days(viewers)
    for name in names(examples):
        values = catalog.get(name).values(viewers, candidates)
        if np.isinf(values).any():
            raise ValueError(f"the feature {name} is infinite for some swipes; use NaN for unknown")
        examples["features"][name] = values
    return examples


def names(examples: Array) -> tuple[str, ...]:
    return examples.dtype["features"].names or ()


def matrix(examples: Array, features: tuple[str, ...]) -> Array:
    """A row per example and a column per feature."""
    return structured_to_unstructured(examples["features"][list(features)], copy=True)


def without(examples: Array, features: Collection[str]) -> Array:
    """The same examples with fewer features."""
    if not features:
        return examples
    fewer = layout(tuple(name for name in names(examples) if name not in features))
    return require_fields(examples, fewer)


def in_order(examples: Array) -> Array:
    """Oldest first, and the same whatever order they came in."""
    return examples[np.lexsort([examples[key] for key in ("liked", "candidate", "viewer", "at")])]


def split(examples: Array, share: float, most: int, after: float = 0) -> tuple[Array, Array]:
    """The earlier and the later of examples in order. One moment is never on both sides.

    The later part is about `share` of them, up to `most`, and all of it is later than `after`.
    """
    times = examples["at"]
    wanted = max(min(round(share * len(times)), most), 1)
    cut = np.searchsorted(times, times[-wanted]) or np.searchsorted(times, times[0], "right")
    cut = max(cut, np.searchsorted(times, after, "right"))
    return examples[:cut], examples[cut:]
