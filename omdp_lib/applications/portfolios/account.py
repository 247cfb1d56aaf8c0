"""What a sequence of portfolios earns, after drift and fees. Assets lie along axis 0."""

from dataclasses import dataclass

import numpy as np

from omdp_lib.core.types import Array

LARGEST_LOG = 600
"""Wealth must stay within this many powers of e of its start, to be a float."""


def drift(w: Array, z: Array) -> tuple[Array, Array]:
    """Return the factor by which portfolio `w` grows under the relatives `z`, and its new mix."""
    values = w * z
    growth = values.sum(0)
    return growth, values / growth


def after_fees(held: Array, w: Array, fee: float | Array) -> Array:
    """Return the share N of wealth that is left after trading from the mix `held` to `w`.

    It solves ``N = 1 - sum(fee * abs(N * w - held))``, with one fee or one for each asset. That
    is linear once we know which assets are sold. Each pass can only lower N, and so only add to
    those, which makes the answer exact.

    >>> float(after_fees(np.array([1.0, 0.0]), np.array([0.0, 1.0]), 0.25))
    0.6
    """
    sold, f = w < held, np.expand_dims(np.ravel(fee), tuple(range(1, w.ndim)))
    while True:
        signed = np.where(sold, -f, f)
        N = (1 + (signed * held).sum(0)) / (1 + (signed * w).sum(0))
        more = sold | (N * w < held)
        if (more == sold).all():
            return np.minimum(N, 1)
        sold = more


@dataclass(frozen=True, eq=False, repr=False)
class PortfolioAccount:
    """The books of one strategy. For a learner's `Result`, every array has a last axis of runs.

    Attributes
    ----------
    weights
        ``[t, asset]``: the mix with which each period starts.
    wealth, fees
        ``[T + 1]``: the money in the account, and all fees paid, after 0, 1, ..., T periods.
    traded
        ``[t]``: the value bought and sold at the end of each period, as a share of wealth.
    years
        The length of the whole record.
    color
        The strategy's colour in charts, if it has one.
    regret, bound
        A result's regret ``[checkpoint, run]`` and its bound, in log wealth. None for a rule.
    """

    weights: Array
    wealth: Array
    fees: Array
    traded: Array
    years: float
    color: str | None = None
    regret: Array | None = None
    bound: float | None = None

    @property
    def final(self) -> Array:
        """The wealth at the end."""
        return self.wealth[-1]

    @property
    def growth(self) -> Array:
        """The rise of log wealth in a year: the continuously compounded return."""
        return np.log(self.final / self.wealth[0]) / self.years

    @property
    def turnover(self) -> Array:
        """The value bought and sold in a year, as a multiple of wealth."""
        return self.traded.sum(0) / self.years

    @property
    def drawdown(self) -> Array:
        """The largest fall from an earlier peak, as a share of that peak."""
        return 1 - (self.wealth / np.maximum.accumulate(self.wealth)).min(0)

    def __repr__(self) -> str:
        runs = np.size(self.final)
        return (
            f"wealth {np.median(self.final):,.2f}, growth {np.median(self.growth):.1%}/yr, "
            f"fees {np.median(self.fees[-1]):,.2f}, turnover {np.median(self.turnover):.1f}/yr"
        ) + (" (medians)" if runs > 1 else "")


def settle(
    weights: Array,
    relatives: Array,
    fee: float | Array,
    capital: float,
    years: float,
    color: str | None,
) -> PortfolioAccount:
    """Keep the books for ``weights[t, asset]`` or ``weights[t, asset, run]``."""
    w = np.ascontiguousarray(weights.swapaxes(0, 1))
    growth, held = drift(w, relatives.T if w.ndim == 2 else relatives.T[..., None])
    N, traded = np.ones(growth.shape), np.zeros(growth.shape)
    if np.any(fee):
        N[:-1] = after_fees(held[:, :-1], w[:, 1:], fee)
    traded[:-1] = np.abs(N[:-1] * w[:, 1:] - held[:, :-1]).sum(0)
    start = np.zeros_like(N[:1])
    logs = np.concatenate([start, np.log(growth * N)]).cumsum(0)
    if np.abs(logs).max() > LARGEST_LOG:
        raise ValueError(
            f"wealth changes by a factor of more than e^{LARGEST_LOG}, which is too much to count: "
            "check that data holds prices, and not returns"
        )
    wealth = capital * np.exp(logs)
    fees = np.concatenate([start, wealth[:-1] * growth * (1 - N)]).cumsum(0)
    return PortfolioAccount(weights, wealth, fees, traded, years, color)
