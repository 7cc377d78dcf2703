"""Means with 95% intervals, for experiments. The unit is whatever was assigned at random."""

import warnings
from dataclasses import dataclass

from scipy import stats

from features.ragged import Array


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None = None  # None where the data are too few, or all alike
    high: float | None = None


def mean(values: Array) -> Estimate | None:
    if not len(values):
        return None
    if not values.std():
        return Estimate(float(values.mean()))
    low, high = stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values))
    return Estimate(float(values.mean()), float(low), float(high))


def difference(control: Array, trial: Array) -> Estimate | None:
    """Welch's interval for the trial's mean less the control's."""
    if not (len(control) and len(trial)):
        return None
    value = float(trial.mean() - control.mean())
    if min(len(control), len(trial)) < 2 or not (control.std() or trial.std()):
        return Estimate(value)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # one may be all alike
        low, high = stats.ttest_ind(trial, control, equal_var=False).confidence_interval()
    return Estimate(value, float(low), float(high))
