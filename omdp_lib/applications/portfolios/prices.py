"""Check a market's prices, and match whatever else names its assets to them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from omdp_lib.applications.inputs import read_columns, refuse
from omdp_lib.applications.source import Source
from omdp_lib.core import labels
from omdp_lib.data.series import Series

SPLIT = 1.4
"""A lone move by this factor may be a split: 3 for 2, or more, on an ordinary day."""


def read_prices(data: Any, columns: Sequence[str] | None) -> Series:
    """Return the assets' prices. No heading can show that a column is one, so the caller says."""
    every = isinstance(columns, str) and columns == "all"
    source = Source(data, None if every else columns)
    wanted = source.asked or source.headings()
    unsettled = columns is None and source.labelled and not source.credit
    if not wanted or unsettled or (every and any(map(labels.TIME.fullmatch, wanted))):
        otherwise = "" if every else ', or with columns="all" if all are'
        raise ValueError(
            f"data has the columns {labels.shown(wanted)}: say which are prices, one for each "
            f"asset, with Portfolio(data, columns=[...]){otherwise}"
        )
    return read_columns(source, wanted, rows=2, above=0, least=1e-30, most=1e30)


def check_moves(prices: Series, limits: tuple[float, float], adjusted: bool) -> None:
    """Refuse a move past the `limits`, or one like a split unless the prices are `adjusted`."""
    z = prices.values / np.vstack([prices.values[:1], prices.values[:-1]])
    moves, says = replace(prices, values=z), "changes by a factor of {:g}"
    beyond = (z < limits[0] * (1 - 1e-12)) | (z > limits[1] * (1 + 1e-12))
    rule = f"limits is {limits}: widen limits, or adjust the prices for a split or a new unit"
    refuse("data", moves, beyond, rule, says)
    if not adjusted:
        size = np.abs(np.log(z))
        usual = np.quantile(size[1:], 0.5, axis=0, method="lower")
        rule = "that may be a split: adjust the prices, or else call Portfolio(..., adjusted=True)"
        refuse("data", moves, (size > np.log(SPLIT)) & (size > 10 * usual), rule, says)


def by_asset(name: str, values: Any, assets: Sequence[str]) -> Any:
    """Return a pandas object with its last axis in the order of `assets`, and all else as it is."""
    if not hasattr(values, "iloc"):
        return values
    given = list(map(str, values.axes[-1]))
    if sorted(given) == sorted(assets):
        order = [given.index(asset) for asset in assets]
        return values.to_numpy()[order] if values.ndim == 1 else values.iloc[:, order]
    if not labels.unnamed(given):
        raise ValueError(
            f"{name} has the labels {labels.shown(given)}, but the assets are "
            f"{labels.shown(assets)}: match them, or {labels.BY_POSITION}"
        )
    return values
