"""Replaying a table of real labels: what would a policy have bought, and how well done?"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from omdp_lib.core import memory, progress, validate
from omdp_lib.core.labels import unnamed
from omdp_lib.core.sampling import draw
from omdp_lib.large_scale.crowd.policies import Policy, checked
from omdp_lib.large_scale.crowd.simulation import Outcome, blank
from omdp_lib.large_scale.crowd.votes import MOST_VOTES, tables

COLUMNS = ("item", "worker", "label")


class Labels:
    """A table of labels with two possible values.

    Parameters
    ----------
    rows
        Rows ``(item, worker, label)``: a sequence, an array or a DataFrame. Named columns must
        have these names, in either case, though one of three may have another. Ids and labels are
        anything hashable. Not every worker need label every item. Rows count from 0.
    truth
        The right labels of some or all items: a mapping, a Series, or rows ``(item, label)``.
        Without it, an item's right label is the majority of all its rows, if there is one.

    Attributes
    ----------
    items, values
        The ids of the items and the label values, in order of appearance.
    counts : array [item, value]
        How often each item was given each value.
    truth : array [item]
        The index of the right value, or -1 for an item that is not scored.

    Examples
    --------
    >>> Labels([("a", 1, "cat"), ("a", 2, "cat"), ("b", 1, "dog")], truth={"a": "dog"})
    Labels(items=2, labels=3, scored=1)
    """

    def __init__(self, rows: Any, truth: Any = None) -> None:
        index: dict[Hashable, int] = {}
        self.values: list[Hashable] = []
        codes = []
        for where, (item, _, label) in _records("rows", rows, COLUMNS):
            codes.append(2 * index.setdefault(item, len(index)) + self._code(where, label))
        self.items = list(index)
        self.counts = np.bincount(codes, minlength=2 * len(index)).reshape(-1, 2)
        busiest = self.counts.sum(1).argmax()
        name = f"the number of labels of item {self.items[busiest]!r}"
        validate.count(name, int(self.counts[busiest].sum()), 1, MOST_VOTES)

        self.truth = np.full(len(index), -1)
        if truth is None:
            decided = self.counts[:, 0] != self.counts[:, 1]
            self.truth[decided] = self.counts.argmax(1)[decided]
            return
        if isinstance(truth, Mapping) or getattr(truth, "ndim", 0) == 1:
            truth = truth.items() if hasattr(truth, "items") else truth
        for where, (item, label) in _records("truth", truth, ("item", "label")):
            if item not in index:
                raise ValueError(f"{where} has the item {item!r}, but no row labels that item")
            code = self._code(where, label)
            if self.truth[index[item]] == 1 - code:
                raise ValueError(f"{where} contradicts an earlier truth for the item {item!r}")
            self.truth[index[item]] = code

    def __len__(self) -> int:
        return int(self.counts.sum())

    def __repr__(self) -> str:
        scored = (self.truth >= 0).sum()
        return f"Labels(items={len(self.items)}, labels={len(self)}, scored={scored})"

    def _code(self, where: str, label: Hashable) -> int:
        if label not in self.values:
            if len(self.values) == 2:
                raise ValueError(
                    f"{where} has a third label, {label!r}, "
                    f"after {self.values[0]!r} and {self.values[1]!r}: there may be only two"
                )
            self.values.append(label)
        return self.values.index(label)


@dataclass(frozen=True, repr=False)
class Replay(Outcome):
    """An `Outcome` whose `error` counts scored items with a wrong majority, and a tie as half.

    ``doubt[t, run]`` is the number that the Bayesian model expected among the same items.
    In `votes`, yes stands for ``labels.values[1]``.
    """

    doubt: np.ndarray


def replay(policy: Policy, labels: Any, budget: int, runs: int = 100, seed: int = 0) -> Replay:
    """Let `policy` buy labels from a table. Each is a random unused row of the item asked about.

    The policy never learns who the worker was. Each run shuffles the items, so that the order
    of the table does not break ties. The time grows as items times budget times runs.

    Parameters
    ----------
    labels
        A `Labels`, or the rows for one.
    budget
        How many labels to buy, at most as many as there are rows.

    Examples
    --------
    >>> from omdp_lib.large_scale.crowd import OptKG
    >>> rows = [("a", 1, "cat"), ("a", 2, "cat"), ("b", 1, "dog")]
    >>> replay(OptKG(), Labels(rows, truth={"a": "dog", "b": "dog"}), budget=3)
    Replay(budget=3, final_error=1)
    """
    labels = labels if isinstance(labels, Labels) else Labels(labels)
    budget = validate.count("budget", budget, 0, len(labels))
    items, budget = checked(policy, len(labels.items), budget)
    if (labels.truth < 0).all():
        raise ValueError("every item's labels are tied, so none can be scored: give the truth")
    votes, table = blank(items, budget, runs), tables()
    run = np.arange(votes.cells.shape[1])
    memory.require((12 * items + 4 * budget) * len(run), "this replay", "use fewer runs")
    rng = np.random.default_rng(validate.count("seed", seed, 0))
    order = rng.random(votes.cells.shape).argsort(0)
    left, truth = labels.counts[order], labels.truth[order]
    votes.open = unused = np.ones(order.shape, dtype=bool)
    changes = np.full((2, budget + 1, len(run)), (labels.truth >= 0).sum() / 2)
    with progress.reporting(budget, "label") as report:
        for t in range(1, budget + 1):
            asked = draw(policy.law(votes), rng.random(len(run)))
            label = draw(left[asked, run].T.astype(float), rng.random(len(run)))
            left[asked, run, label] -= 1
            unused[asked, run] = left[asked, run].any(1)
            cells, right = np.array(votes.add(asked, label)), truth[asked, run]
            wrong = np.sign(table.yes[cells] - table.no[cells]) * (0.5 - right)
            changes[:, t] = np.diff([wrong, table.doubt[cells]], axis=1)[:, 0] * (right >= 0)
            report(t / budget, None)
    votes.cells[order, run], unused[order, run] = votes.cells.copy(), unused.copy()
    error, doubt = changes.cumsum(1)
    return Replay(error, votes, policy.color, doubt)


def _records(name: str, rows: Any, columns: tuple[str, ...]) -> Iterable[tuple[str, list[Any]]]:
    """Yield each row's place and entries, having checked that none is missing."""
    form = f"({', '.join(columns)})"
    if hasattr(rows, "columns"):
        if {str(level).lower() for level in rows.index.names} & set(columns):
            rows = rows.reset_index(drop=rows.index.name in rows.columns)
        rows = rows[_matched(name, rows.columns, columns)].to_numpy(object)
    elif isinstance(rows, np.ndarray) and rows.dtype.names:
        rows = rows[_matched(name, rows.dtype.names, columns)]
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise ValueError(
            f"{name} is a {type(rows).__name__}, but it must hold rows {form}: "
            "read a file with pandas or csv first"
        )
    k = -1
    for k, row in enumerate(rows.tolist() if isinstance(rows, np.ndarray) else rows):
        where = f"{name}[{k}]"
        row = row._asdict() if hasattr(row, "_asdict") else row
        if isinstance(row, Mapping):
            row = [row[key] for key in _matched(where, row, columns)]
        entries = [] if isinstance(row, str) or not isinstance(row, Iterable) else list(row)
        if len(entries) != len(columns):
            raise ValueError(f"{where} is {row!r}, but it must be {form}")
        for column, value in zip(columns, entries, strict=True):
            if fault := _fault(value):
                raise ValueError(f"{where} has {value!r} as its {column}, which is {fault}")
        yield where, entries
    if k < 0:
        raise ValueError(f"{name} is empty, but it must hold rows {form}")


def _matched(name: str, names: Iterable[Any], columns: tuple[str, ...]) -> list[Any]:
    """Return the name that stands for each of `columns`: its namesake, or the only spare one."""
    keys = list(names)
    if len(set(keys)) < len(keys):
        raise ValueError(f"{name} has the columns {keys}, but no two may have the same name")
    known = {str(key).strip().lower(): key for key in keys} | {key: key for key in keys}
    found = {column: known[column] for column in columns if column in known}
    if len(found) < len(columns) and len(keys) != len(columns):
        raise ValueError(f"{name} has the columns {keys}, but it must have ({', '.join(columns)})")
    if len(found) < len(columns) - 1 and not unnamed(str(key).lstrip("f_") for key in keys):
        raise ValueError(
            f"{name} has the columns {keys}, which do not say which is which: name them "
            f"({', '.join(columns)}), as in {name}.rename(columns={{...: {columns[0]!r}, ...}})"
        )
    spare = (key for key in keys if key not in found.values())
    return [found[column] if column in found else next(spare) for column in columns]


def _fault(value: Any) -> str:
    """Say what is wrong with an entry, if anything. NaN, NaT and NA do not equal themselves."""
    try:
        hash(value)
    except TypeError:
        return "not hashable"
    itself = value == value
    gap = value is None or not isinstance(itself, bool | np.bool_) or not itself
    return "a gap" if gap or (isinstance(value, str) and not value.strip()) else ""
