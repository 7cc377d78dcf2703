"""One round of training: fit a model, and decide whether it deserves to serve.

The newest swipes are held out. A *holdout* model learns from the rest and is judged on them,
beside its rivals. The model that is kept follows the same recipe, on every swipe.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from features.ragged import Array
from features.vocabulary import SIMPLE_ORDER
from models.learning import evaluation, fitting, metrics
from models.learning.examples import in_order, matrix, names, split
from models.scoring import scorer
from models.scoring.model import Model
from models.scoring.rankers import MaskRanker

FEWEST_SWIPES = 300
FEWEST_OF_EACH = 5  # likes and passes, on either side of the split
TEST_SHARE = 0.2
MOST_TEST = 100_000
# How much likelier a model must find the test swipes than the best constant guess does. On
# labels that are pure chance, any model passes less than once in this many runs (Markov).
LIKELIHOOD_RATIO = 100
SCORER_TOLERANCE = 1e-4  # in log-odds; the scorer adds in float32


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


def train(examples: Array, rivals: Mapping[int, Trained], serving: int = SIMPLE_ORDER) -> Outcome:
    """`rivals` are earlier versions to measure on the same swipes. `serving` must be beaten."""
    examples = in_order(examples)
    after = rivals[serving].holdout.newest_swipe if serving else 0
    earlier, test = _hold_out(examples, after)
    recipe = fitting.choose(earlier)
    trained = Trained(fitting.fit(examples, recipe), fitting.fit(earlier, recipe))

    chances = evaluation.predict(trained.holdout, test)
    blind = {version: rival.blind_to(test) for version, rival in rivals.items()}
    theirs = {version: evaluation.predict(m, test) for version, m in blind.items() if m}
    current = theirs.get(serving, test["simple_order"])
    error = scorer_error(trained.model, test)
    card: dict[str, Any] = {
        "features": list(names(examples)),
        "parameters": {**fitting.parameters(len(examples)), **asdict(recipe)},
        "data": evaluation.extent(earlier, test),
        "metrics": {**evaluation.measure(test, chances), "scorer_error": error},
        "against": serving,
        "rivals": {
            str(SIMPLE_ORDER): evaluation.measure_order(test, test["simple_order"]),
            **{str(v): evaluation.measure_rival(test, own, chances) for v, own in theirs.items()},
        },
        "plots": evaluation.plots(trained.model, earlier, test, chances, current),
    }
    guessing = metrics.losses(test["liked"], test["liked"].mean())
    evidence = (guessing - metrics.losses(test["liked"], chances)).sum()
    wins, card["verdict"] = _verdict(card, evidence)
    return Outcome(trained, wins, card)


def scorer_error(model: Model, examples: Array) -> float:
    """How far the mask scorer, which builds the decks, is from LightGBM."""
    rows = matrix(examples[-10_000:], model.features)
    fast = scorer.score_matrix(MaskRanker(model).tables, rows)
    return float(np.abs(fast - model.raw(rows)).max())


def _hold_out(examples: Array, after: float) -> tuple[Array, Array]:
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


def _verdict(card: dict[str, Any], evidence: float) -> tuple[bool, str]:
    """`evidence` is the log of the likelihood ratio between the model and guessing."""
    own, rival = card["metrics"], card["rivals"][str(card["against"])]
    if not own["scorer_error"] <= SCORER_TOLERANCE:
        return False, f"The fast scorer differs from LightGBM by {own['scorer_error']:.1e}."
    if not evidence > np.log(LIKELIHOOD_RATIO):
        return False, f"It is not clearly better than guessing (AUC {own['auc']:.4f})."
    if card["against"] == SIMPLE_ORDER:  # which is an order, and gives no probabilities
        wins = own["auc"] > rival["auc"]
        figures = f"the simple order (AUC {own['auc']:.4f} against {rival['auc']:.4f})"
    else:
        wins = own["log_loss"] < rival["log_loss"] - 1e-6
        figures = (
            f"version {card['against']}"
            f" (log loss {own['log_loss']:.4f} against {rival['log_loss']:.4f})"
        )
    return wins, f"It {'beats' if wins else 'does not beat'} {figures}."
