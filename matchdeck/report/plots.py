"""The report's charts, each as a data URL of an SVG."""

import base64
import io
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from features.ragged import Array
from models.learning import metrics

P = ParamSpec("P")

ROSE, SLATE, TEAL, AMBER, FAINT = "#d6336c", "#64748b", "#0c8599", "#e8890c", "#cbd5e1"
CLEAR_DRIFT = 0.25
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.prop_cycle": cycler(color=[ROSE, SLATE, TEAL]),
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eef2f6",
    "legend.frameon": False,
    "lines.linewidth": 2,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], "#334155"),
}


def chart(draw: Callable[Concatenate[Axes, P], None]) -> Callable[P, str]:
    @wraps(draw)
    def render(*args: P.args, **kwargs: P.kwargs) -> str:
        svg = io.BytesIO()
        with matplotlib.rc_context(STYLE):
            figure = Figure(figsize=(5.2, 3.7), layout="constrained")
            draw(figure.subplots(), *args, **kwargs)
            figure.savefig(svg, format="svg")
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"

    return render


@chart
def roc(axes: Axes, curves: Mapping[str, Mapping[str, list[float]]]) -> None:
    for order, (name, curve) in enumerate(curves.items()):
        axes.plot(curve["passes"], curve["likes"], label=name, zorder=3 - order / 2)
    _shares(axes, "Passes above the cut", "Likes above the cut")
    axes.legend(loc="lower right")


@chart
def calibration(axes: Axes, bins: Mapping[str, list[float]]) -> None:
    predicted, observed, swipes = (np.array(bins[k]) for k in ("predicted", "observed", "swipes"))
    margin = 1.96 * np.sqrt(observed * (1 - observed) / swipes)
    axes.errorbar(predicted, observed, margin, marker="o", markersize=4, elinewidth=1)
    top = min(1, 1.15 * max(predicted.max(), observed.max()))
    _shares(axes, "Predicted like rate", "Observed like rate", top)


@chart
def importance(axes: Axes, moves: Mapping[str, float]) -> None:
    _bars(axes, moves, lambda _: ROSE)
    axes.set_xlabel("Mean change in log-odds")


@chart
def drift(axes: Axes, indexes: Mapping[str, float]) -> None:
    _bars(axes, indexes, lambda index: AMBER if index > CLEAR_DRIFT else SLATE)
    line = axes.axvline(CLEAR_DRIFT, color=SLATE, linewidth=1, linestyle=":")
    axes.set_xlabel("Population stability index")
    key = {
        "Steady": Patch(color=SLATE),
        "Has drifted": Patch(color=AMBER),
        f"Threshold, {CLEAR_DRIFT}": line,
    }
    axes.figure.legend(key.values(), key.keys(), loc="outside upper center", ncols=len(key))


@chart
def daily(axes: Axes, rates: Mapping[str, list[Any]], test_from: str) -> None:
    days = np.array(rates["days"], "datetime64[D]")
    axes.plot(days, rates["like_rate"], marker="o", markersize=3, label="Like rate")
    first, last = date2num([np.datetime64(test_from[:10]), days[-1]])
    axes.axvspan(first - 0.5, last + 0.5, color=FAINT, alpha=0.35, linewidth=0, label="Held out")
    axes.set_ylim(0, min(1.02, 1.3 * max(rates["like_rate"])))
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator := AutoDateLocator(minticks=3)))
    axes.xaxis.set_major_locator(locator)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower left")


@chart
def exposure(axes: Axes, amounts: Mapping[str, Array]) -> None:
    for name, values in amounts.items():
        held = metrics.lorenz(values)
        label = f"{name} (Gini {metrics.gini(values):.2f})"
        axes.plot(np.linspace(0, 1, len(held)), held, label=label)
    _shares(axes, "People, from those who get least", "Their share of the total")
    if amounts:
        axes.legend(loc="upper left")


def _shares(axes: Axes, across: str, up: str, top: float = 1) -> None:
    """Two scales in percent, and the diagonal."""
    axes.plot([0, 1], [0, 1], color=FAINT, linewidth=1, linestyle="--", zorder=1)
    axes.set(xlabel=across, ylabel=up, xlim=(0, top), ylim=(0, top * 1.01))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))


def _bars(axes: Axes, values: Mapping[str, float], colour: Callable[[float], str]) -> None:
    names = sorted(values, key=values.__getitem__)
    axes.barh(names, [values[name] for name in names], color=[colour(values[n]) for n in names])
    axes.grid(axis="y", visible=False)
    axes.margins(y=0.01)
    axes.figure.set_figheight(0.6 + 0.19 * len(names))  # type: ignore[union-attr]
