"""What a run's decks must pass before they replace the ones being served."""

from typing import Any

MIN_DECKS = 200  # below this, a few people leaving would move every figure
MAX_ERASED = 0.01  # of the viewers, between `pools` and `load`
MAX_SHRINK = 0.5
MAX_EMPTY_RISE = 0.2
MAX_SCORE_DRIFT = 2.0


def surprises(run: dict[str, Any], viewers: int, last: dict[str, Any]) -> list[str]:
    """How a run's figures stray from its plan, and from those of the last run that was loaded."""
    found = []
    if not viewers - max(MIN_DECKS, MAX_ERASED * viewers) <= run["decks"] <= viewers:
        found.append(f"{viewers} viewers got {run['decks']} decks")
    if last.get("decks", 0) < MIN_DECKS:
        return found
    if run["decks"] < MAX_SHRINK * last["decks"]:
        found.append(f"decks fell from {last['decks']} to {run['decks']}")
    if run["empty_rate"] > last["empty_rate"] + MAX_EMPTY_RISE:
        found.append(f"empty decks rose from {last['empty_rate']:.0%} to {run['empty_rate']:.0%}")
    low, high = sorted([run["mean_like"], last["mean_like"]])
    if run["models"] == last["models"] and low and high > MAX_SCORE_DRIFT * low:
        found.append(
            f"the same model's mean score moved from {last['mean_like']} to {run['mean_like']}"
        )
    return found
