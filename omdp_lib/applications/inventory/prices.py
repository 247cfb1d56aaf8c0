"""From a table to the prices of buying and of selling, within limits declared beforehand."""

import re
from dataclasses import replace

import numpy as np

from omdp_lib.applications.inputs import read_columns, refuse
from omdp_lib.applications.source import Source
from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.data.series import Series

SELLING_PRICE, MAX_MONEY = 130.0, 1e15


def amount(name: str, value: float) -> float:
    """Return `value` as a sum of money that is not negative."""
    return validate.number(name, value, 0, MAX_MONEY)


def prices_of(
    source: Source, invoice: float | None, selling_price: float | None, max_price: float | None
) -> tuple[Series, Array]:
    """Return the prices, and the best and the worst pair of them that the limits allow."""
    table = read_columns(source, source.roles("Inventory", ("purchase", "selling"), 1), above=0)
    units = {
        unit or "".join(re.findall(r"[(\[](.*)[)\]]$", name))
        for name, unit in zip(table.names, table.units, strict=True)
    }
    if len(units - {""}) > 1 and invoice is None:
        raise ValueError(
            f"data: the prices are labelled {sorted(units)}, but must be in one unit: convert one, "
            "or give them the same label"
        )
    values = table.values.copy()
    if invoice is not None:
        values[:, 0] = amount("invoice", validate.positive("invoice", invoice)) / values[:, 0]
    if len(table.names) == 1:
        selling = amount("selling_price", SELLING_PRICE if selling_price is None else selling_price)
        limit = selling if max_price is None else amount("max_price", max_price)
        both = np.column_stack([values, np.full(len(values), selling)])
        extremes = [[0, selling], [limit, selling]]
    elif selling_price is not None or max_price is None:
        raise ValueError(
            f"the column {table.names[1]!r} would be the selling price: give max_price and no "
            "selling_price, or choose one column with columns="
        )
    else:
        limit, both = amount("max_price", max_price), values
        extremes = [[0, limit], [limit, 0]]
    rule = f"max_price is {limit:g}: raise max_price"
    refuse("data", replace(table, values=values), values > limit, rule, "gives a price of {:g}")
    prices = replace(table, values=both, names=("Purchase", "Selling"), units=("money",) * 2)
    return prices, np.array(extremes)
