"""Estimates with 95% intervals, from independent runs. Each says when it cannot be trusted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.statistics import mean_interval, student_quantile
from omdp_lib.core.types import Array

TAIL = 0.025
ROUNDING = 1e-9
"""Totals that differ by less than this, or this share of their size, count as equal."""

CLEAR = 3
"""A mean must be this many standard errors above 0 before its logarithm is taken."""

SKEWED, ALIKE, BENT = "skewed runs", "all runs alike", "not a power law"


class Estimate(NamedTuple):
    """A value and the ends of its interval, which are None if the `note` says why."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    note: str = ""


def mean(samples: Array) -> Estimate:
    """Return the mean with Student's interval. Pass differences of runs for a paired one.

    The interval is flagged if the skewness g breaks Cochran's rule, ``runs > 25 g^2``, and is
    also beyond what normal samples give by chance.

    >>> mean(np.array([1.0, 2.0, 3.0, 4.0, 5.0])).high > 4.96
    True
    """
    centre, n = float(samples.mean()), len(samples)
    if np.ptp(samples) <= ROUNDING * max(1, abs(centre)):
        centre = 0.0 if abs(centre) <= ROUNDING else centre
        return Estimate(centre, centre, centre, ALIKE)
    skew = np.mean(((samples - centre) / samples.std()) ** 3)
    chance = 6 * (n - 2) / ((n + 1) * (n + 3))
    low, high = mean_interval(samples)
    return Estimate(
        centre, float(low), float(high), SKEWED * bool(skew**2 > max(n / 25, 6 * chance))
    )


def unbeaten(samples: Sequence[Array]) -> list[bool]:
    """Tell which learners' paired runs are not clearly above another's.

    Each learner's intervals share the 5% among its rivals, so one that is truly best is kept
    with a probability of at least 95%.

    >>> unbeaten([np.array([1.0, 5.0, 9.0]), np.array([2.0, 6.0, 10.1])])
    [True, False]
    """
    from scipy.special import stdtrit

    if len(samples) < 2:
        return [True] * len(samples)
    runs = np.array(samples)
    n = runs.shape[1]
    reach = stdtrit(n - 1, 1 - TAIL / (len(runs) - 1)) / np.sqrt(n)
    differences = (own - runs for own in runs)
    return [bool((d.mean(1) - reach * d.std(1, ddof=1) <= ROUNDING).all()) for d in differences]


def runs_needed(q: float) -> int:
    """Return the fewest runs whose extremes enclose the `q` quantile at the 95% level.

    >>> [runs_needed(q) for q in (0.9, 0.95, 0.99)]
    [36, 72, 368]
    """
    if not 0 < validate.number("q", q) < 1:
        raise ValueError(f"q is {q!r}, but it must lie strictly between 0 and 1")
    return math.ceil(math.log(TAIL) / math.log1p(-min(q, 1 - q)))


def quantile(samples: Array, q: float) -> Estimate:
    """Return the `q` quantile between two order statistics, which holds for any distribution."""
    from scipy.special import bdtr

    n, ordered = len(samples), np.sort(samples)
    if n < runs_needed(q):
        raise ValueError(
            f"q is {q!r}, but {n} runs cannot support that quantile: it needs runs={runs_needed(q)}"
        )
    # ordered[k] is above the quantile just when at most k runs are not.
    above = bdtr(np.arange(n), n, q)
    low, high = np.flatnonzero(above <= TAIL)[-1], np.flatnonzero(above >= 1 - TAIL)[0]
    value = np.quantile(ordered, q, method="inverted_cdf")
    return Estimate(float(value), float(ordered[low]), float(ordered[high]))


def exponent(horizons: Sequence[int], samples: Sequence[Array]) -> Estimate:
    """Return the least-squares slope of log mean against log horizon, from independent games.

    The interval is the delta method's, with Satterthwaite's degrees of freedom. It allows for the
    noise of the runs, and not for what happens at other horizons.

    >>> round(exponent([100, 400], [np.full(2, 10.0), np.full(2, 20.0)]).value, 9)
    0.5
    """
    if len(horizons) < 2:
        return Estimate(note="needs two horizons or more")
    means, n = np.array([one.mean() for one in samples]), np.array([len(one) for one in samples])
    errors = np.array([one.std(ddof=1) for one in samples]) / np.sqrt(n)
    unclear = means <= CLEAR * errors + ROUNDING
    if unclear.any():
        T = horizons[int(unclear.argmax())]
        return Estimate(note=f"regret is not clearly positive at T = {T}")
    x, y, noise = np.log(horizons) - np.log(horizons).mean(), np.log(means), errors / means
    weights = x / (x @ x)
    slope, shares = float(weights @ y), (weights * noise) ** 2
    half = 0.0
    if shares.sum() > ROUNDING**2:
        freedom = shares.sum() ** 2 / (shares**2 / (n - 1)).sum()
        half = student_quantile(int(freedom + ROUNDING)) * math.sqrt(shares.sum())

    residual = np.eye(len(x)) - 1 / len(x) - np.outer(x, weights)
    bent = np.abs(residual @ y) > np.maximum(0.05, CLEAR * np.sqrt(residual**2 @ noise**2))
    notes = [BENT] * bool(bent.any()) + [SKEWED] * any(mean(s).note == SKEWED for s in samples)
    return Estimate(slope, slope - half, slope + half, "; ".join(notes))
