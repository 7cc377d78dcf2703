"""Whether a model deserves to serve. A promotion rebuilds every deck, so a tie is a loss."""

from typing import Any

import numpy as np

from features.vocabulary import SIMPLE_ORDER

# How much likelier a model must find the test swipes than the best constant guess does. On
# labels that are pure chance, any model passes less than once in this many runs (Markov).
LIKELIHOOD_RATIO = 100
SCORER_TOLERANCE = 1e-4  # in log-odds; the scorer adds in float32


def verdict(card: dict[str, Any], evidence: float) -> tuple[bool, str]:
    """`evidence` is the log of the likelihood ratio between the model and guessing."""
    own, rival = card["metrics"], card["rivals"][str(card["against"])]
    if not own["scorer_error"] <= SCORER_TOLERANCE:
        return False, f"The fast scorer differs from LightGBM by {own['scorer_error']:.1e}."
    if not evidence > np.log(LIKELIHOOD_RATIO):
        return False, f"It is not clearly better than guessing (AUC {own['auc']:.4f})."

    def figures(label: str, key: str, margin: float) -> str:
        return f"({label} {own[key]:.4f} against {rival[key]:.4f}, margin {margin:.4f})"

    if card["against"] == SIMPLE_ORDER:  # which gives no chances, and so has no log loss
        name, label, key, margin = "the simple order", "AUC", "auc", rival["auc_margin"]
        gain = own[key] - rival[key]
    else:
        name, label, key = f"version {card['against']}", "log loss", "log_loss"
        gain, margin = rival[key] - own[key], rival["margin"]
    if margin is None:
        return False, "One person made all of the held-out swipes, so any result could be chance."
    if gain <= margin:
        by = " by more than chance" if gain > 0 else ""
        return False, f"It does not beat {name}{by} {figures(label, key, margin)}."

    within, within_margin = "auc_per_viewer", rival["auc_per_viewer_margin"]
    if own[within] is not None and rival[within] - own[within] > within_margin:
        worse = figures("AUC per viewer", within, within_margin)
        return False, f"It orders each person's cards worse than {name} does {worse}."
    return True, f"It beats {name} {figures(label, key, margin)}."
