"""The choices that settle what a file leaves open."""

import codecs
import zoneinfo
from collections.abc import Sequence
from dataclasses import dataclass

from omdp_lib.core import validate

_CHOICES = {
    "date_order": ("dmy", "mdy", "ymd"),
    "decimal": (".", ","),
    "empty_rows": ("gaps", "skip"),
}


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `read_series`, checked."""

    dates: str | Sequence[str] | bool | None = None
    date_order: str | None = None
    timezone: str | None = None
    decimal: str | None = None
    delimiter: str | None = None
    header: int | bool | None = None
    sheet: str | None = None
    table: int | None = None
    empty_rows: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) is not None:
                validate.one_of(name, getattr(self, name), choices)
        if self.table is not None:
            validate.count("table", self.table)
        if self.header is not None and self.header is not False:
            validate.count("header", self.header)
        pair = isinstance(self.dates, list | tuple) and len(self.dates) == 2
        if not (self.dates is None or self.dates is False or pair or isinstance(self.dates, str)):
            raise ValueError(f"dates is {self.dates!r}, but it must be a name, two names or False")
        if self.delimiter is not None and len(str(self.delimiter)) != 1:
            raise ValueError(f"delimiter is {self.delimiter!r}, but it must be one character")
        if self.encoding is not None:
            try:
                codecs.lookup(self.encoding)
            except LookupError:
                raise ValueError(f"encoding is {self.encoding!r}, which Python lacks") from None
        if self.timezone is not None:
            try:
                zoneinfo.ZoneInfo(self.timezone)
            except (KeyError, ValueError, OSError):
                raise ValueError(
                    f"timezone is {self.timezone!r}, but it must be a name such as 'Europe/Berlin'"
                ) from None
