"""The entry points: check the input, agree on the settings, and hand over to a scheme."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.coding import checks, saved
from omdp_lib.coding.checks import Symbols
from omdp_lib.coding.codes import Code
from omdp_lib.coding.dartboard import Dartboard
from omdp_lib.coding.grid import Grid, grid_size
from omdp_lib.coding.linder_lugosi import LinderLugosi
from omdp_lib.coding.plan import Plan
from omdp_lib.coding.pool import Listed
from omdp_lib.coding.scheme import Scheme, Sent
from omdp_lib.coding.thrifty import Thrifty
from omdp_lib.coding.weissman_merhav import WeissmanMerhav
from omdp_lib.core import validate
from omdp_lib.core.types import Array, BoolArray, IntArray

SCHEMES: dict[str, type[Scheme]] = {
    "thrifty": Thrifty,
    "dartboard": Dartboard,
    "weissman-merhav": WeissmanMerhav,
    "linder-lugosi": LinderLugosi,
}


def agree(
    length: int, levels: int, horizon: int | None, scheme: str, codes: Sequence[Code] | None
) -> Scheme:
    """Return the scheme that these settings describe, for a stream that has `length` steps."""
    levels = checks.levels(levels)
    T = length if horizon is None else horizon
    T = max(1, validate.count("horizon", T, min(length, checks.MAX_HORIZON), checks.MAX_HORIZON))
    pool = Grid(levels, grid_size(levels, T)) if codes is None else Listed(codes, levels, T)
    return SCHEMES[validate.one_of("scheme", scheme, SCHEMES)](pool, T)


def _send(coder: Scheme, signal: Array, seed: int, scale: float) -> Sent:
    rng = np.random.default_rng(validate.count("seed", seed, 0))
    scale = validate.number("scale", scale, 1e-6, 1e6)
    if not len(signal):
        return Sent(np.zeros(0, np.uint8), np.zeros(0, bool), Plan())
    return coder.send(signal, rng, scale)


def encode(
    signal: ArrayLike,
    levels: int = 4,
    seed: int = 0,
    *,
    horizon: int | None = None,
    scheme: str = "thrifty",
    codes: Sequence[Code] | None = None,
    scale: float = 1.0,
) -> Symbols:
    """Return one symbol, from 0 to ``levels - 1``, for each sample. None depends on later samples.

    The decoder needs `levels`, `horizon`, `scheme` and `codes`, but not `seed` or `scale`.
    To store a stream, use `encode_bytes`, which keeps them with it.

    Parameters
    ----------
    signal
        ``signal[t]``, in [0, 1].
    levels
        The number of channel symbols, from 2 to 64.
    seed
        Fixes the encoder's random draws.
    horizon
        The length of the whole signal, if `signal` is only its beginning. At most 10^8.
    scheme
        "thrifty" starts as the uniform quantizer and switches when that looks worth its price.
        "dartboard" is the coder of György and Neu. Both have a redundancy of order ln T / √T on
        every signal. "weissman-merhav" and "linder-lugosi" are the older block coders.
    codes
        The pool of codes to choose among. By default it is all scalar quantizers on a grid.
    scale
        Multiplies the learning rate. The thrifty coder has one only after it has given up thrift.

    Examples
    --------
    >>> symbols = encode([0.1, 0.4, 0.9], levels=4)
    >>> symbols.tolist(), decode(symbols, levels=4).tolist()
    ([0, 1, 3], [0.125, 0.375, 0.875])
    """
    z = checks.samples(signal)
    return _send(agree(len(z), levels, horizon, scheme, codes), z, seed, scale).symbols


def encode_bytes(
    signal: ArrayLike,
    levels: int = 4,
    seed: int = 0,
    *,
    horizon: int | None = None,
    scheme: str = "thrifty",
    codes: Sequence[Code] | None = None,
    scale: float = 1.0,
) -> bytes:
    """Return the stream of `encode` in its saved form, with its settings, length and a checksum.

    A symbol takes log2(`levels`) bits, rounded up. `decode` needs nothing else, unless `codes` has
    a `Code` of your own.

    >>> decode(encode_bytes([0.1, 0.4, 0.9], levels=2)).tolist()
    [0.25, 0.25, 0.75]
    """
    z = checks.samples(signal)
    coder = agree(len(z), levels, horizon, scheme, codes)
    symbols, described = _send(coder, z, seed, scale).symbols, saved.describe(codes)
    header: dict[str, Any] = {"levels": coder.pool.levels, "horizon": coder.T, "scheme": scheme}
    header["codes"] = described
    if described and None in described:
        output = decode(symbols, levels, horizon=horizon, scheme=scheme, codes=codes)
        header["output_check"] = saved.output_check(output)
    return saved.pack(header, symbols)


def decode(
    symbols: ArrayLike | bytes,
    levels: int | None = None,
    *,
    horizon: int | None = None,
    scheme: str | None = None,
    codes: Sequence[Code] | None = None,
) -> Array:
    """Return one output in [0, 1] for each symbol. None depends on later symbols.

    `symbols` may be the bytes of `encode_bytes`. They carry their settings, and are refused if
    they are cut short or damaged, or if a setting given here differs.

    An array or a list is what a channel has delivered so far, and carries nothing else. The
    settings must be those given to `encode`, and have the same defaults. To decode the beginning
    of a stream, give the length of the whole as `horizon`.
    """
    if isinstance(symbols, checks.BYTES):
        return _decode_saved(bytes(symbols), codes, levels=levels, horizon=horizon, scheme=scheme)
    levels = checks.levels(4 if levels is None else levels)
    y = checks.symbols(symbols, levels)
    coder = agree(len(y), levels, horizon, "thrifty" if scheme is None else scheme, codes)
    return coder.receive(y) if len(y) else np.zeros(0)


def _decode_saved(data: bytes, codes: Sequence[Code] | None, **given: Any) -> Array:
    header, symbols = saved.unpack(data)
    settings = {name: header[name] for name in given}
    for name, value in given.items():
        if value not in (None, header[name]):
            raise ValueError(f"{name} is {value!r}, but the stream has {header[name]!r}")
    other_codes = ValueError("codes is not the list with which the stream was encoded")
    if codes is None:
        codes = saved.rebuild(header["codes"])
    elif not isinstance(codes, Sequence) or saved.describe(codes) != header["codes"]:
        raise other_codes
    output = decode(symbols, **settings, codes=codes)
    if "output_check" in header and abs(saved.output_check(output) - header["output_check"]) > 1e-6:
        raise other_codes
    return output


@dataclass(frozen=True, eq=False, repr=False)
class Transmission:
    """A signal's passage through the encoder and the decoder.

    Attributes
    ----------
    symbols, output
        What was sent, and what the decoder made of it.
    distortion
        The mean squared error.
    signalling
        Whether each symbol was part of an announcement.
    switches
        The steps, counted from 0, at which the encoder changed its choice of code.
    false_alarms
        How often the data spelled the marker or the key.
    bound
        A bound on the expected redundancy against the pool's best code, or None.
    color
        The scheme's colour in the book's charts.
    """

    symbols: Symbols
    output: Array
    distortion: float
    signalling: BoolArray
    switches: IntArray
    false_alarms: int
    bound: float | None
    color: str

    def __repr__(self) -> str:
        return (
            f"<Transmission: {len(self.symbols):,} symbols, distortion {self.distortion:.3g}, "
            f"{len(self.switches):,} switches, {self.false_alarms:,} false alarms>"
        )


def transmit(
    signal: ArrayLike,
    levels: int = 4,
    seed: int = 0,
    *,
    horizon: int | None = None,
    scheme: str = "thrifty",
    codes: Sequence[Code] | None = None,
    scale: float = 1.0,
) -> Transmission:
    """Encode `signal` as `encode` does, decode the symbols, and report on both.

    >>> transmit(np.linspace(0, 1, 5), levels=2)
    <Transmission: 5 symbols, distortion 0.0375, 0 switches, 0 false alarms>
    """
    z = checks.samples(signal)
    coder = agree(len(z), levels, horizon, scheme, codes)
    sent = _send(coder, z, seed, scale)
    output = decode(sent.symbols, levels, horizon=horizon, scheme=scheme, codes=codes)
    bound = coder.bound(scale) if len(z) == coder.T else None
    return Transmission(
        symbols=sent.symbols,
        output=output,
        distortion=float(np.sum((output - z) ** 2) / max(len(z), 1)),
        signalling=sent.signalling,
        switches=np.array(sent.plan.starts[1:], int),
        false_alarms=sent.false_alarms,
        bound=None if bound is None else bound / coder.T,
        color=coder.color,
    )
