"""The registry's cards as tables of text."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from features.vocabulary import SIMPLE_ORDER
from infra.errors import MatchdeckError
from infra.store.postgres import Connection
from models import registry

METRICS = {
    "auc": "AUC",
    "auc_per_viewer": "AUC per viewer",
    "log_loss": "Log loss",
    "calibration_error": "Calibration error",
}

# Where a rival's figures keep the 95% margin of its difference from the new model.
MARGINS = {"auc": "auc_margin", "auc_per_viewer": "auc_per_viewer_margin", "log_loss": "margin"}


@dataclass(frozen=True)
class Comparison:
    """Each tuple holds one item for each of the two versions."""

    versions: tuple[int, ...]
    metrics: tuple[dict[str, Any], ...]
    features: tuple[list[str], ...]
    test_swipes: int
    test_from: str
    log_loss_margin: float | None  # of the difference, at 95%

    def table(self) -> Iterator[list[str]]:
        yield ["", *map(registry.name, self.versions), "difference"]
        for key, label in METRICS.items():
            a, b = (metrics.get(key) for metrics in self.metrics)
            yield [label, figure(a), figure(b), "" if a is None or b is None else f"{b - a:+.4f}"]

    def remarks(self) -> Iterator[str]:
        yield (
            f"Both were measured on the {self.test_swipes:,} held-out swipes"
            f" from {self.test_from[:10]} on, having learned from none of them."
        )
        if self.log_loss_margin is not None:
            yield f"A difference in log loss within ±{self.log_loss_margin:.4f} could be chance."
            for version, own, other in zip(
                self.versions, self.features, self.features[::-1], strict=True
            ):
                if extra := [name for name in own if name not in other]:
                    yield f"Only version {version} uses {', '.join(extra)}."


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def listing(versions: list[registry.Version]) -> Iterator[list[str]]:
    yield ["Version", "State", "Trained (UTC)", "Swipes", "AUC", "Log loss", "Verdict"]
    for version in versions:
        card = version.card
        yield [
            str(version.version),
            version.state,
            f"{version.trained_at.astimezone(UTC):%Y-%m-%d %H:%M}",
            f"{card['data']['swipes']:,}",
            figure(card["metrics"]["auc"]),
            figure(card["metrics"]["log_loss"]),
            card["verdict"],
        ]


def compare(db: Connection, a: int, b: int) -> Comparison:
    """The newer of the two measured the older when it was trained."""
    if a == b:
        raise MatchdeckError("Give two different versions.")
    cards = {v: registry.versions(db, v)[0].card for v in (a, b) if v != SIMPLE_ORDER}
    older, newer = sorted((a, b))
    card = cards[newer]
    if (rival := card["rivals"].get(str(older))) is None:
        raise MatchdeckError(
            f"Versions {a} and {b} were never measured on the same swipes. Compare nearer"
            " versions, or test one against the other with `matchdeck experiment start`."
        )
    measured = {older: rival, newer: card["metrics"]}
    return Comparison(
        versions=(a, b),
        metrics=tuple({key: measured[v].get(key) for key in METRICS} for v in (a, b)),
        features=tuple(cards[v]["features"] if v in cards else [] for v in (a, b)),
        test_swipes=card["data"]["test_swipes"],
        test_from=card["data"]["test_from"],
        log_loss_margin=rival.get("margin"),
    )
