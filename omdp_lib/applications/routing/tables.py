"""Match a reader's tables of delays and failures to the links and nodes of a network."""

import os
import re
from dataclasses import replace
from typing import Any

import numpy as np

from omdp_lib.applications.inputs import read_columns, refuse, row_name
from omdp_lib.applications.source import Source
from omdp_lib.applications.units import unit_of
from omdp_lib.core import labels, validate
from omdp_lib.core.types import BoolArray
from omdp_lib.data.networks import Network, abilene, link_columns
from omdp_lib.data.series import Series
from omdp_lib.reading.cells import as_text
from omdp_lib.reading.numbers import read_numbers
from omdp_lib.reading.options import Options

MAX_LINK_BYTES = 2_000_000
MILLISECONDS = {"ms": 1, "s": 1000, "us": 0.001}
_SPELLINGS = {"ms": r"(?<=[(\[])ms", "s": r"(?<=[(\[])s(ec|econds)?", "us": r"(?<=[(\[])[uµ]s"}


def as_network(network: Any) -> Network:
    """Return the network that a `Network`, rows of links, a path or None stands for."""
    if network is None or isinstance(network, Network):
        return network or abilene()
    path = os.fspath(network) if isinstance(network, str | os.PathLike) else None
    try:
        return Network(network if path is None else _read_links(path))
    except ValueError as error:
        where = "network" if path is None else f"network: {path}"
        advice = ". Correct the file, or give the model a DataFrame" * (
            "=" in str(error) and bool(path)
        )
        raise ValueError(f"{where}: {error}{advice}") from None


def _read_links(path: str) -> list[tuple[str, str, float]]:
    from omdp_lib.reading.files import read_table

    table = read_table(path, Options(dates=False, empty_rows="skip"), MAX_LINK_BYTES)
    a, b, length = (table.columns[k] for k in link_columns([c.name for c in table.columns]))
    km = read_numbers(table, length)
    for k in np.flatnonzero(~(km > 0)):
        length.refuse(k, "must be positive")
    return list(zip(map(as_text, a.cells), map(as_text, b.cells), km.tolist(), strict=True))


def link_delays(source: Source, unit: str | None, network: Network, timeout: float) -> Series:
    """Return the delays in ms, with two columns for each link: from its first node, and back."""
    if source.asked is None and source.labelled:
        names = _matched([column.label for column in source.table.columns], network)
    else:
        one_way = source.asked or source.headings()
        if len(one_way) != len(network.km):
            raise ValueError(
                f"data has the columns {labels.shown(one_way)}, "
                f"but the model needs {len(network.km)}, one for each link"
            )
        names = [name for name in one_way for _ in range(2)]
    series = read_columns(source, names, least=0)
    units = [unit_of(source, name, _SPELLINGS, MILLISECONDS, "Routing", unit) for name in names]
    series = replace(series, values=series.values * [MILLISECONDS[each] for each in units])
    rule = f"timeout is {timeout:g} ms: raise timeout"
    refuse("data", series, series.values > timeout, rule, "is {:g} ms")
    return series


def failures(data: Any, network: Network, delays: Series) -> BoolArray:
    """Return ``down[t, node]``. A node that has no column never fails."""
    down = np.zeros((len(delays.values), len(network.nodes)), bool)
    if data is None:
        return down
    source = Source(data, name="down")
    names = [column.name for column in source.table.columns]
    named = source.labelled or set(names) <= set(network.nodes)
    # A column of words may hold the failures too, and is refused by `read_columns`.
    wanted = [
        c.label
        for c in source.table.columns
        if c.name in network.nodes or not labels.TIME.fullmatch(c.name)
    ]
    if not wanted or not (named or len(wanted) == len(network.nodes)):
        raise ValueError(f"down has the columns {wanted}, but the model needs one for each node")
    series = read_columns(source, wanted, booleans=True)
    if len(series.values) != len(down):
        raise ValueError(f"down has {len(series.values)} rows, but data has {len(down)}")
    if series.dates is not None and delays.dates is not None:
        for t in np.flatnonzero((series.dates != delays.dates) | (series.utc != delays.utc)):
            raise ValueError(
                f"down has a row {row_name(series, t)} where data has {row_name(delays, t)}"
            )
    refuse("down", series, ~np.isin(series.values, (0, 1)), "it must be 0 or 1")
    for name, column in zip(series.names if named else network.nodes, series.values.T, strict=True):
        node = validate.one_of("a column of down", name.strip(), network.nodes)
        down[:, network.nodes.index(node)] |= column == 1
    return down


def _matched(names: list[str], network: Network) -> list[str]:
    """Return the heading of each link in each direction. One for that direction comes first."""
    spelt: dict[str, list[str]] = {}
    for heading in names:
        spelt.setdefault(_plain(heading), []).append(heading)
    matched = []
    for u, v in np.hstack([network.ends, network.ends[:, ::-1]]).reshape(-1, 2):
        a, b = network.nodes[u], network.nodes[v]
        both_ways = spelt.get(_plain(f"{a}-{b}"), []) + spelt.get(_plain(f"{b}-{a}"), [])
        found = spelt.get(_plain(f"{a}>{b}"), both_ways)
        if not found:
            raise ValueError(
                f"data has no column '{a} - {b}' or '{a} > {b}'. Rename one, or list a column "
                "for each of network.names with Routing(data, columns=[...])"
            )
        if len(found) > 1:
            raise ValueError(
                f"data has the columns {found} for one link. Name one direction '{a} > {b}'"
            )
        matched.append(found[0])
    return matched


def _plain(heading: str) -> str:
    """Drop spaces and a unit in brackets, and spell dashes and arrows in one way."""
    bare = re.sub(r"\s|[(\[][mµu]?s\w*[)\]]\s*$", "", heading)
    return re.sub("->|\u2192", ">", re.sub("[\u2013\u2014]", "-", bare))
