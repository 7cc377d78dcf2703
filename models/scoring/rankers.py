"""Ways to get the chance that each viewer likes the candidate in the same row."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from features import catalog, eligibility
from features.people import People, per_person
from features.ragged import Array
from features.vocabulary import DAY
from models.scoring.model import Model
from models.scoring.scorer_tables import UnfitModelError, score_few, tabulate

Ranker = Callable[[People, People], Array]


def simple_order(viewers: People, candidates: People) -> Array:
    """With no model: near, of a similar age, lately active and with a filled-in profile."""
    nearness = 1 / (1 + eligibility.distance_km(viewers, candidates) / 30)
    likeness = 1 / (1 + np.abs(viewers.age.astype(np.float32) - candidates.age) / 10)
    return nearness * likeness * _presence(candidates)


@per_person
def _presence(people: People) -> Array:
    idle_weeks = np.maximum(people.now - people.last_active_at, 0) / (7 * DAY)
    effort = 0.3 + 0.1 * (people.photo_count > 0) + 0.1 * (people.bio_length > 0)
    return (effort / (1 + idle_weeks)).astype(np.float32)


@dataclass(frozen=True)
class BoosterRanker:
    """LightGBM itself, which takes any model."""

    model: Model

    def __call__(self, viewers: People, candidates: People) -> Array:
        if not len(viewers):
            return np.empty(0, np.float32)
        rows = catalog.matrix(self.model.features, viewers, candidates)
        raw = self.model.booster.predict(rows, raw_score=True, num_threads=1)
        return self.model.probability(np.asarray(raw, np.float32))


class LiveRanker(BoosterRanker):
    """The mask scorer's tables with nothing to compile, for one viewer at a time."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.tables = tabulate(model.booster.dump_model(), ["pair"] * len(model.features))

    def __call__(self, viewers: People, candidates: People) -> Array:
        rows = catalog.matrix(self.model.features, viewers, candidates)
        return self.model.probability(score_few(self.tables, rows))


class MaskRanker:
    """The mask scorer. It needs Numba, which comes with the `batch` extra."""

    def __init__(self, model: Model) -> None:
        kinds = [catalog.get(name).kind for name in model.features]
        self.tables = tabulate(model.booster.dump_model(), kinds)
        self.model = replace(model, trees="")  # so that a Spark worker never loads LightGBM

    def __call__(self, viewers: People, candidates: People) -> Array:
        from models.scoring import scorer

        raw = scorer.raw_scores(
            self.tables,
            (viewers.everyone.derived(self._viewer_masks), viewers.rows),
            (candidates.everyone.derived(self._candidate_masks), candidates.rows),
            self._values("pair", viewers, candidates),
        )
        return self.model.probability(raw)

    def _viewer_masks(self, people: People) -> Array:
        return self._fold("viewer", people)

    def _candidate_masks(self, people: People) -> Array:
        return self._fold("candidate", people)

    def _fold(self, kind: catalog.Kind, people: People) -> Array:
        from models.scoring import scorer

        return scorer.fold(self.tables.lookups[kind], self._values(kind, people, people))

    def _values(self, kind: catalog.Kind, viewers: People, candidates: People) -> Array:
        names = tuple(self.model.features[column] for column in self.tables.lookups[kind].columns)
        return catalog.matrix(names, viewers, candidates).T


def for_one_viewer(model: Model) -> Ranker:
    try:
        return LiveRanker(model)
    except UnfitModelError:
        return BoosterRanker(model)


def fastest(model: Model | None) -> Ranker:
    """The ranker for scoring in bulk."""
    if model is None:
        return simple_order
    try:
        return MaskRanker(model)
    except UnfitModelError:
        return BoosterRanker(model)
