"""An experiment's results. Each viewer counts in the arm that their hash assigns them to."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC
from typing import Any

from psycopg.rows import dict_row
from scipy import stats

from features.ragged import Array
from infra.errors import MatchdeckError
from infra.store.postgres import Connection, load_queries
from infra.store.swipes import BlockingSwipeStore
from matchdeck.report.viewers import during
from models import registry
from models.learning import intervals

SQL = load_queries(__file__)

# Each with the count that it is the mean of.
MEASURES = {f"{name}_per_viewer": name for name in ("matches", "conversations", "likes", "swipes")}
FEWEST_VIEWERS = 30  # in each arm; counts are too skewed for the intervals to hold below that
MOST_CROSSED = 0.05  # of swipes; cards already on phones at the start came from the control


def results(db: Connection, store: BlockingSwipeStore, number: int | None) -> dict[str, Any]:
    found = db.cursor(row_factory=dict_row).execute(SQL["experiment"], {"number": number})
    if not (experiment := found.fetchone()):
        raise MatchdeckError("There is no such experiment. See `matchdeck experiment start`.")
    viewers = during(db, store, experiment["started_at"], experiment.pop("until"))
    arm = registry.InService(experiment=experiment["id"], share=experiment["share"]).arm_of(
        viewers["id"]
    )
    control, trial = viewers[arm == 0], viewers[arm == 1]
    gains = {name: intervals.difference(control[n], trial[n]) for name, n in MEASURES.items()}
    return {
        **experiment,
        "arms": [_arm(experiment["control"], control), _arm(experiment["version"], trial)],
        "difference": {name: gain and asdict(gain) for name, gain in gains.items()},
        "conclusion": _conclusion(
            experiment["version"], gains["matches_per_viewer"], min(len(control), len(trial))
        ),
        "warnings": list(_warnings(control, trial, experiment["share"])),
    }


def heading(results: dict[str, Any]) -> str:
    start, stop = (
        f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if at else "now"
        for at in (results["started_at"], results["stopped_at"])
    )
    return (
        f"Experiment {results['id']}: version {results['version']} for {results['share'] * 100:g}%"
        f" of viewers, from {start} to {stop}. Brackets hold 95% intervals."
    )


def table(results: dict[str, Any]) -> Iterator[list[str]]:
    arms = results["arms"]
    yield ["", *(registry.name(arm["version"]) for arm in arms), "difference"]
    yield ["Viewers who swiped", *(f"{arm['viewers']:,}" for arm in arms), ""]
    for name in MEASURES:
        cells = (_cell(column[name]) for column in (*arms, results["difference"]))
        yield [name.replace("_", " ").capitalize(), *cells]


def _arm(version: int, viewers: Array) -> dict[str, Any]:
    means = {name: intervals.mean(viewers[count]) for name, count in MEASURES.items()}
    estimates = {name: mean and asdict(mean) for name, mean in means.items()}
    return {"version": version, "viewers": len(viewers), **estimates}


def _conclusion(version: int, gain: intervals.Estimate | None, fewest: int) -> str:
    if fewest < FEWEST_VIEWERS or gain is None or gain.low is None or gain.high is None:
        return f"It is too early to tell: that takes matches, and {FEWEST_VIEWERS} viewers an arm."
    if gain.low <= 0 <= gain.high:
        return "The difference in matches per viewer could be chance."
    return f"Version {version} makes {'more' if gain.low > 0 else 'fewer'} matches per viewer."


def _warnings(control: Array, trial: Array, share: float) -> Iterator[str]:
    if not (viewers := len(control) + len(trial)):
        return
    if stats.binomtest(len(trial), viewers, share).pvalue < 0.001:
        yield (
            f"Warning: {len(trial) / viewers:.1%} of those who swiped are in the trial arm, which"
            " is too far from its share for chance. One arm may be failing to get decks."
        )
    crossed = control["from_arm_1"].sum() + trial["from_arm_0"].sum()
    swipes = control["swipes"].sum() + trial["swipes"].sum()
    if crossed > MOST_CROSSED * swipes:
        yield f"Warning: {crossed / swipes:.1%} of swipes were on cards from the other arm."


def _cell(estimate: dict[str, Any] | None) -> str:
    if estimate is None:
        return "-"
    interval = "" if estimate["low"] is None else " [{low:.3f}, {high:.3f}]".format(**estimate)
    return f"{estimate['value']:.3f}{interval}"
