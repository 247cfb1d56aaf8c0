"""Settle a column's unit: by its labels, by the caller's word, or else by asking."""

import re
from collections.abc import Collection, Mapping

from omdp_lib.applications.source import Source
from omdp_lib.core import validate
from omdp_lib.reading.table import Column


def stated_units(column: Column, spellings: Mapping[str, str]) -> list[str]:
    """Return the units whose regular expressions end a column's heading or a subheading."""
    texts = [column.name, *(f"({text})" for text in column.subheadings)]
    return [
        unit
        for unit, spelling in spellings.items()
        if any(re.search(rf"(?i)(?<![^\W_])(?<!/)({spelling})\W*$", text) for text in texts)
    ]


def unit_of(
    source: Source,
    name: str,
    spellings: Mapping[str, str],
    choices: Collection[str],
    model: str,
    given: str | None,
    keyword: str = "unit",
) -> str:
    """Return the unit of a column, one of `choices`. The first is that of data with no headings.

    `spellings` may hold other units too, which are refused. `given` is the caller's `keyword`.
    """
    if given is not None:
        validate.one_of(keyword, given, choices)
    stated = stated_units(source.column(name), spellings)
    if len(stated) > 1:
        raise ValueError(f"data: {name!r} is labelled both {stated[0]} and {stated[1]}")
    for unit in stated:
        if unit not in choices:
            raise ValueError(f"data: {name!r} is in {unit}: convert it to one of {list(choices)}")
        if given not in (None, unit):
            raise ValueError(
                f"{keyword} is {given!r}, but {name!r} is in {unit}: pass {keyword}={unit!r}"
            )
        return unit
    if given is None and source.labelled:
        calls = " or ".join(f"{keyword}={unit!r}" for unit in choices)
        raise ValueError(f"data: {name!r} has no unit that we know: call {model}(..., {calls})")
    return given or next(iter(choices))
