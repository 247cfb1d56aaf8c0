"""Networks of routers and the links between them."""

import heapq
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.labels import unnamed
from omdp_lib.data.files import read

MAX_LINKS = 5_000


class Network:
    """Named nodes, joined by two-way links.

    Parameters
    ----------
    links
        Up to 5,000 rows ``(node, node, km)``: a list, a DataFrame with three columns, of which
        one is headed km if they have headings, or ``graph.edges(data="km")`` of NetworkX.
    positions
        Each node's ``(longitude, latitude)`` in degrees, for maps. By default, a circle.
    credit
        Who made the data, in words fit for a caption.

    Attributes
    ----------
    nodes, names
        The names of the nodes, and those of the links, such as ``"Seattle - Denver"``.
    ends, km, positions
        ``ends[link, 2]`` holds node numbers. The others are ``[link]`` and ``[node, 2]``.

    Examples
    --------
    >>> triangle = Network([("A", "B", 1), ("B", "C", 1), ("A", "C", 3)])
    >>> triangle.shortest_path("A", "C")
    ['A', 'B', 'C']
    """

    def __init__(
        self,
        links: Iterable[Sequence[Any]],
        positions: Mapping[Any, Sequence[float]] | None = None,
        credit: str = "",
    ) -> None:
        rows = _rows(links)
        self.nodes = tuple(dict.fromkeys(node for row in rows for node in row[:2]))
        self.names = tuple(f"{a} - {b}" for a, b, _ in rows)
        number = {node: i for i, node in enumerate(self.nodes)}
        self.ends = np.array([[number[a], number[b]] for a, b, _ in rows], np.intp)
        self.km = np.array([km for _, _, km in rows])
        self.credit = credit
        if positions is None:
            angle = np.linspace(0, 2 * np.pi, len(self.nodes), endpoint=False)
            self.positions = np.column_stack([-np.cos(angle), np.sin(angle)])
            return
        places = {str(node).strip(): place for node, place in positions.items()}
        if missing := [node for node in self.nodes if node not in places]:
            raise ValueError(f"positions has no entry for the node {missing[0]!r}")
        self.positions = validate.finite("positions", [places[node] for node in self.nodes])
        validate.shaped("positions", self.positions, node=None, coordinate=2)
        beyond = np.abs(self.positions) > (360, 90)
        validate.refuse("positions", self.positions, beyond, "it must be (longitude, latitude)")

    def neighbours(self) -> list[dict[int, int]]:
        """Return, for each node, a dict from its neighbours to the links that lead to them."""
        table: list[dict[int, int]] = [{} for _ in self.nodes]
        for link, (u, v) in enumerate(self.ends.tolist()):
            table[u][v] = table[v][u] = link
        return table

    def shortest_path(self, source: str, drain: str) -> list[str]:
        """Return the nodes along the path with the fewest kilometres, by Dijkstra's method."""
        first = self.nodes.index(validate.one_of("source", source, self.nodes))
        last = self.nodes.index(validate.one_of("drain", drain, self.nodes))
        neighbours, settled, queue = self.neighbours(), set(), [(0.0, [first])]
        while queue:
            km, path = heapq.heappop(queue)
            if path[-1] == last:
                return [self.nodes[u] for u in path]
            if path[-1] not in settled:
                settled.add(path[-1])
                for v, link in neighbours[path[-1]].items():
                    if v not in settled:
                        heapq.heappush(queue, (km + self.km[link], [*path, v]))
        raise ValueError(f"no path leads from source {source!r} to drain {drain!r}")

    def __repr__(self) -> str:
        return f"<Network: {len(self.nodes)} nodes, {len(self.km)} links, {self.km.sum():,.0f} km>"


def link_columns(headings: Iterable[Any]) -> list[int]:
    """Return the positions of a table's two columns of nodes, and of its lengths."""
    names = list(map(str, headings))
    km = [k for k, name in enumerate(names) if re.search(r"(?i)(?<![a-z])km\W*$", name)]
    km = [2] if unnamed(names) or not any(names) else km
    if len(names) != 3 or len(km) != 1:
        raise ValueError(
            f"links has the columns {names}, but must have two of nodes and one headed km: "
            "rename the lengths, in kilometres, as in links.rename(columns={...: 'km'})"
        )
    return [*(k for k in range(3) if k not in km), *km]


def _rows(links: Any) -> list[tuple[str, str, float]]:
    if isinstance(links, str) or not isinstance(links, Iterable):
        raise ValueError(f"links is {links!r}, but it must hold rows (node, node, km)")
    given = links
    if hasattr(links, "columns") and hasattr(links, "iloc"):
        given = links.iloc[:, link_columns(links.columns)].itertuples(index=False)
    rows: dict[frozenset[str], tuple[str, str, float]] = {}
    for k, row in enumerate(islice(given, MAX_LINKS + 1)):
        if isinstance(row, str) or not hasattr(row, "__len__") or len(row) != 3:
            raise ValueError(f"links[{k}] is {row!r}, but it must be (node, node, km)")
        if any(end is None or end != end or not str(end).strip() for end in row[:2]):
            raise ValueError(f"links[{k}] is {tuple(row)!r}, but both nodes need a name")
        a, b = (str(end).strip() for end in row[:2])
        if a == b or frozenset((a, b)) in rows:
            fault = "to itself" if a == b else f"to {b!r} a second time"
            raise ValueError(f"links[{k}] joins {a!r} {fault}")
        rows[frozenset((a, b))] = a, b, validate.positive(f"the length of links[{k}]", row[2])
    if not 1 <= len(rows) <= MAX_LINKS:
        raise ValueError(f"links must have from 1 to {MAX_LINKS:,} rows")
    return list(rows.values())


def abilene() -> Network:
    """Return Abilene, a former backbone of research networks in the United States.

    It has 11 cities and 14 links. A link's length is the great-circle distance between its ends,
    which real fibre exceeds. The data hold no delays.

    Examples
    --------
    >>> abilene()
    <Network: 11 nodes, 14 links, 14,086 km>
    """
    arrays = read("abilene")
    return Network(
        [(a, b, km) for (a, b), km in zip(arrays["ends"], arrays["km"], strict=True)],
        dict(zip(arrays["nodes"], arrays["positions"], strict=True)),
        credit="The Internet Topology Zoo (Knight and others), through TopoHub",
    )
