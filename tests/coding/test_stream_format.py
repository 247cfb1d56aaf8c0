"""Saved streams must decode for ever. Add to streams.json, but never change what it holds."""

import hashlib
import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest

from omdp_lib import coding
from omdp_lib.coding import integers

STREAMS = json.loads(Path(__file__).with_name("streams.json").read_text(encoding="utf-8"))


def symbols_of(stream):
    return [int(character, 16) for character in stream["symbols"]]


@pytest.mark.parametrize("stream", STREAMS, ids=lambda stream: stream["scheme"])
def test_a_stored_stream_decodes_to_the_same_bits(stream):
    codes = [getattr(coding, kind)(*arguments) for kind, *arguments in stream["codes"]] or None
    settings = {name: stream[name] for name in ("levels", "horizon", "scheme")}
    output = coding.decode(symbols_of(stream), **settings, codes=codes)
    assert hashlib.sha256(output.astype("<f8").tobytes()).hexdigest() == stream["sha256"]
    # As version 0.2.0 stored it with symbols.tobytes(), and as docs/coding.md says to read that.
    stored = np.frombuffer(bytes(symbols_of(stream)), np.uint8)
    np.testing.assert_array_equal(coding.decode(stored, **settings, codes=codes), output)


def scrambler_bytes():
    state, mask = 0, 2**64 - 1
    while True:
        z = state = (state + 0x9E3779B97F4A7C15) & mask
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & mask
        z = (z ^ z >> 27) * 0x94D049BB133111EB & mask
        yield from (z ^ z >> 31).to_bytes(8, "little")


def documented_decoder(symbols, M, T, scheme):
    """The format of docs/coding.md, a symbol at a time, with nothing from the library."""
    base = 2 if scheme == "thrifty" else M
    K = next(M * m for m in itertools.count(7, 2) if (M * m) ** 4 >= T)
    subsets = sorted(itertools.combinations(range(K), M), key=lambda subset: subset[::-1])
    h, B, key = (
        next(n for n in itertools.count(1) if base**n >= count)
        for count in (T, len(subsets), 1024 * T)
    )
    points, heard, marker = [(m + 0.5) / M for m in range(M)], [], None
    listening = scheme == "thrifty"
    for y, byte in zip(symbols, scrambler_bytes(), strict=False):
        yield points[y] if listening or base < M else 0.5
        heard.append((y + byte) % base)
        if listening:
            awaited = marker or [0] * key
            if heard[-len(awaited) :] == awaited:
                listening, heard = False, []
        elif len(heard) == B + (0 if marker else h):
            index = int("".join(map(str, heard[-B:])), base)
            points = [(k + 0.5) / K for k in subsets[index]]
            listening, marker, heard = True, marker or heard[:h], []


def test_the_documented_format_is_the_real_one():
    marked = [s for s in STREAMS if s["scheme"] in ("thrifty", "dartboard")]
    for stream in (s for s in marked if not s["codes"] and s["levels"] <= 4):
        y, M, T, scheme = symbols_of(stream), stream["levels"], stream["horizon"], stream["scheme"]
        expected = list(documented_decoder(y, M, T, scheme))
        assert len(set(expected)) > M + 1
        assert coding.decode(y, M, horizon=T, scheme=scheme).tolist() == expected


def test_the_noise_is_splitmix64():
    assert integers.noise(0, 2).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_ranks_number_the_subsets_and_outgrow_64_bits():
    subsets = sorted(itertools.combinations(range(8), 3), key=lambda subset: subset[::-1])
    assert [integers.rank(subset) for subset in subsets] == list(range(56))
    assert [tuple(integers.unrank(n, 3, 8)) for n in range(56)] == subsets
    last = math.comb(448, 64) - 1
    assert integers.unrank(last, 64, 448) == list(range(384, 448))
    digits = np.frombuffer(integers.spell(last, integers.width(last + 1, 3), 3), np.uint8)
    assert integers.read(digits, 3) == last


def test_roots_are_exact_at_perfect_powers():
    for n, degree in itertools.product([1, 2, 10, 127, 128, 1584], [2, 3, 4, 5]):
        assert integers.root(n**degree, degree) == n
        assert integers.root(n**degree + 1, degree) == n + 1
