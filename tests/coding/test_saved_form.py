"""Bytes decode to what was saved, or are refused. Never change what saved_format_1.json holds."""

import base64
import hashlib
import json
import zlib
from pathlib import Path

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.coding import Differential, Quantizer, decode, encode, encode_bytes, transmit, uniform
from omdp_lib.coding.codec import SCHEMES

ECG = om.data.ecg()["Level"][:1501]
PINNED = json.loads(Path(__file__).with_name("saved_format_1.json").read_text(encoding="utf-8"))
POOL = [uniform(4), Quantizer([0.4, 0.48, 0.55, 2 / 3]), Differential(4, 0.01, 16)]


class Own(Quantizer):
    pass


def own_pool(top=0.7):
    return [Own([0.1, 0.45, 0.5, top]), *POOL]


def sealed(header, payload):
    """The layout of docs/coding.md, with nothing from the library."""
    text = json.dumps(header).encode()
    data = b"\x89OMDPSYM" + len(text).to_bytes(4, "big") + text + payload
    return data + zlib.crc32(data).to_bytes(4, "big")


@pytest.mark.parametrize("name", PINNED)
def test_a_stream_of_format_1_decodes_to_the_same_bits(name):
    data = base64.b64decode(PINNED[name]["base64"])
    output = decode(data, codes=own_pool() if name == "own code" else None)
    assert hashlib.sha256(output.astype("<f8").tobytes()).hexdigest() == PINNED[name]["sha256"]


def test_the_documented_layout_is_the_real_one():
    header = {"format": 1, "length": 3, "levels": 5, "horizon": 3, "scheme": "thrifty"}
    data = sealed(header | {"codes": None}, bytes([0b100_000_01, 0b1_0000000]))
    assert data == encode_bytes([0.9, 0.1, 0.7], 5)
    assert decode(data) == pytest.approx([0.9, 0.1, 0.7])
    with pytest.raises(ValueError, match=r"format 2.*upgrade"):
        decode(sealed({"format": 2}, b""))
    with pytest.raises(ValueError, match="does not hold the 3 symbols"):
        decode(sealed(header, b"\0"))


@pytest.mark.parametrize(
    "settings",
    [
        *({"scheme": scheme, "levels": 3, "seed": 1} for scheme in SCHEMES),
        *({"levels": levels} for levels in (2, np.int64(4), 9, 17, 64)),
        {"horizon": np.int64(5000), "scheme": "dartboard"},
        {"codes": POOL},
    ],
    ids=str,
)
@pytest.mark.parametrize("n", [0, 1, len(ECG)])
def test_a_saved_stream_needs_no_settings(settings, n):
    data = encode_bytes(ECG[:n], **settings)
    for kind in (bytes, bytearray, memoryview):
        np.testing.assert_array_equal(decode(kind(data)), transmit(ECG[:n], **settings).output)
    assert len(data) < 300 + n * np.ceil(np.log2(settings.get("levels", 4))) / 8


def test_every_cut_and_every_changed_byte_is_refused():
    data = encode_bytes(ECG[:200], codes=POOL)
    spoilt = [data[:k] for k in range(len(data))] + [data[1:], data + b"\0", data + data]
    spoilt += [data[:k] + bytes([data[k] ^ 1]) + data[k + 1 :] for k in range(len(data))]
    for one in spoilt:
        with pytest.raises(ValueError, match=r"cut short or damaged|not a stream"):
            decode(one)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_raw_bytes_are_refused_with_the_call_that_reads_them(dtype):
    data = encode(ECG).astype(dtype).tobytes()
    for read in (decode, uniform(4).decode):
        for kind in (bytes, bytearray):
            with pytest.raises(ValueError, match=r"np\.frombuffer\(data, dtype\)"):
                read(kind(data))
    np.testing.assert_array_equal(decode(np.frombuffer(data, dtype)), transmit(ECG).output)


@pytest.mark.parametrize(
    "other", [{"levels": 4}, {"horizon": 9999}, {"scheme": "dartboard"}, {"codes": [uniform(3)]}]
)
def test_a_setting_that_contradicts_the_stream_is_refused(other):
    data = encode_bytes(ECG, 3)
    assert len(decode(data, 3, horizon=len(ECG), scheme="thrifty")) == len(ECG)
    with pytest.raises(ValueError, match=f"^{next(iter(other))} is"):
        decode(data, **other)


def test_a_code_of_ones_own_must_be_given_again_and_be_the_same():
    data = encode_bytes(ECG, codes=own_pool())
    wanted = transmit(ECG, codes=own_pool()).output
    np.testing.assert_array_equal(decode(data, codes=own_pool()), wanted)
    assert decode(data, codes=own_pool(0.7 + 1e-15)) == pytest.approx(wanted)
    with pytest.raises(ValueError, match=r"codes\[0\] is your own"):
        decode(data)
    for codes in (own_pool(0.71), own_pool()[::-1], POOL):
        with pytest.raises(ValueError, match="codes is not the list"):
            decode(data, codes=codes)
