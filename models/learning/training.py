"""One round of training: fit a model, and decide whether it deserves to serve.

The newest swipes are held out. A *holdout* model learns from the rest and is judged on them,
beside its rivals. The model that is kept follows the same recipe, on every swipe.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from features.ragged import Array
from features.vocabulary import SIMPLE_ORDER
from models.learning import evaluation, fitting, gate, metrics
from models.learning.examples import in_order, matrix, split, without
from models.scoring import scorer
from models.scoring.model import Model
from models.scoring.rankers import MaskRanker, fastest

FEWEST_SWIPES = 300
FEWEST_OF_EACH = 5  # likes and passes, on either side of the split
TEST_SHARE = 0.2
MOST_TEST = 100_000


class TooFewSwipesError(Exception):
    """There is nothing to learn from, or nothing to judge on."""


@dataclass(frozen=True)
class Trained:
    model: Model
    holdout: Model

    def blind_to(self, test: Array) -> Model | None:
        """The fuller of the two that has learned from none of `test`."""
        both = (self.model, self.holdout)
        return next((model for model in both if model.newest_swipe < test["at"][0]), None)


@dataclass(frozen=True)
class Outcome:
    trained: Trained
    wins: bool
    card: dict[str, Any]  # for the registry; plain JSON that names no person


def train(
    examples: Array,
    rivals: Mapping[int, Trained],
    serving: int = SIMPLE_ORDER,
    overrides: Mapping[str, Any] | None = None,
    for_rivals: Collection[str] = (),
) -> Outcome:
    """`rivals` are earlier versions to measure on the same swipes. `serving` must be beaten.

    `for_rivals` names features of the examples that the new model is not to have.
    """
    examples = in_order(examples)
    earlier, test = hold_out(examples, rivals.get(serving))
    own = without(examples, for_rivals)
    own_earlier = own[: len(earlier)]
    recipe = fitting.choose(own_earlier, overrides)
    trained = Trained(fitting.fit(own, recipe), fitting.fit(own_earlier, recipe))
    parameters = {**fitting.parameters(len(examples)), **recipe.overrides}
    parameters |= {"rounds": recipe.rounds, "slope": recipe.slope}
    return _judge(trained, parameters, earlier, test, rivals, serving)


def admit(
    model: Model, examples: Array, rivals: Mapping[int, Trained], serving: int = SIMPLE_ORDER
) -> Outcome:
    """Judge a model that was trained elsewhere, on swipes that no export has held."""
    earlier, test = hold_out(in_order(examples), rivals.get(serving))
    model = replace(model, newest_swipe=float(earlier["at"][-1]))
    parameters = {"imported": True, "rounds": model.booster.num_trees()}
    return _judge(Trained(model, model), parameters, earlier, test, rivals, serving)


def _judge(
    trained: Trained,
    parameters: dict[str, Any],
    earlier: Array,
    test: Array,
    rivals: Mapping[int, Trained],
    serving: int,
) -> Outcome:
    chances = evaluation.predict(trained.holdout, test)
    blind = {version: rival.blind_to(test) for version, rival in rivals.items()}
    theirs = {version: evaluation.predict(m, test) for version, m in blind.items() if m}
    current = theirs.get(serving, test["simple_order"])
    error = scorer_error(trained.model, test)
    card: dict[str, Any] = {
        "features": list(trained.model.features),
        "parameters": parameters,
        "data": evaluation.extent(earlier, test),
        "metrics": {**evaluation.measure(test, chances), "scorer_error": error},
        "against": serving,
        "rivals": {
            str(SIMPLE_ORDER): evaluation.measure_simple_order(test, chances),
            **{str(v): evaluation.measure_rival(test, own, chances) for v, own in theirs.items()},
        },
        "at_random": evaluation.measure_random_cards(test, chances, current),
        "plots": evaluation.plots(trained.model, earlier, test, chances, current),
    }
    guessing = metrics.losses(test["liked"], test["liked"].mean())
    evidence = (guessing - metrics.losses(test["liked"], chances)).sum()
    wins, card["verdict"] = gate.verdict(card, evidence)
    return Outcome(trained, wins, card)


def scorer_error(model: Model, examples: Array) -> float:
    """How far the mask scorer, which builds the decks, is from LightGBM."""
    if not isinstance(ranker := fastest(model), MaskRanker):
        return 0.0  # LightGBM itself scores a model that masks cannot express
    rows = matrix(examples[-10_000:], model.features)
    fast = scorer.score_matrix(ranker.tables, rows)
    return float(np.abs(fast - model.raw(rows)).max())


def hold_out(examples: Array, serving: Trained | None = None) -> tuple[Array, Array]:
    """The earlier and the test swipes, of examples in order."""
    after = serving.holdout.newest_swipe if serving else 0
    if len(examples) < FEWEST_SWIPES:
        raise TooFewSwipesError(f"there are {len(examples)} swipes, and it takes {FEWEST_SWIPES}")
    parts = split(examples, TEST_SHARE, MOST_TEST, after)
    for when, part in zip(("earlier", "later"), parts, strict=True):
        if np.bincount(part["liked"], minlength=2).min() < FEWEST_OF_EACH:
            raise TooFewSwipesError(
                f"split by time, the {len(part):,} {when} swipes"
                f" do not hold {FEWEST_OF_EACH} likes and {FEWEST_OF_EACH} passes"
            )
    return parts
