"""The codec as a user meets it: symbols in, outputs out, and nothing else shared."""

import subprocess
import sys

import numpy as np
import pytest

import omdp_lib as om
from benchmarks.coding import looped_encode
from omdp_lib.coding import Differential, Quantizer, decode, encode, transmit, uniform
from omdp_lib.coding.codec import SCHEMES, agree

ECG = om.data.ecg()["Level"]
POOL = [uniform(4), Quantizer([0.4, 0.48, 0.55, 0.7]), Differential(4, 0.01, 16)]
SETTINGS = [{"scheme": scheme} for scheme in SCHEMES]
SETTINGS += [{"scheme": scheme, "codes": POOL} for scheme in list(SCHEMES)[:3]]
each_setting = pytest.mark.parametrize("settings", SETTINGS, ids=lambda s: s["scheme"])


def test_symbols_saved_as_text(tmp_path):
    sent = transmit(ECG[:2000])
    np.savetxt(tmp_path / "y.txt", sent.symbols, "%d")
    np.testing.assert_array_equal(decode(np.loadtxt(tmp_path / "y.txt", ndmin=1)), sent.output)
    with pytest.raises(ValueError, match="is text"):
        decode("0123")


def test_another_process_decodes_a_saved_file(tmp_path):
    sent = {scheme: transmit(ECG[:5000], 4, seed=7, scheme=scheme) for scheme in SCHEMES}
    np.savez(tmp_path / "in.npz", **{scheme: x.symbols for scheme, x in sent.items()})
    program = (
        "import numpy as np, omdp_lib as om\n"
        "np.savez('out.npz', **{scheme: om.coding.decode(y, levels=4, scheme=scheme)"
        " for scheme, y in np.load('in.npz').items()})"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    with np.load(tmp_path / "out.npz") as outputs:
        for scheme, x in sent.items():
            assert len(x.switches) > 0
            np.testing.assert_array_equal(outputs[scheme], x.output)


@each_setting
def test_nothing_depends_on_the_future(settings):
    z = ECG[:2000]
    whole = transmit(z, seed=1, **settings)
    edges = np.flatnonzero(np.diff(whole.signalling))[:4]
    assert len(edges)
    for n in {0, 1, 2, 777, 1999, *edges, *(edges + 1), *(edges + 2), *(edges + 9)}:
        other = transmit(np.append(z[:n], 1 - z[n:] ** 4), seed=1, **settings)
        np.testing.assert_array_equal(other.output[:n], whole.output[:n])
        prefix = encode(z[:n], seed=1, horizon=2000, **settings)
        np.testing.assert_array_equal(prefix, whole.symbols[:n])
        np.testing.assert_array_equal(decode(prefix, horizon=2000, **settings), whole.output[:n])


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("levels", [2, 3, 7])
def test_the_decoder_follows_the_plan_on_every_data_step(scheme, levels):
    z = np.random.default_rng(levels).beta(2, np.linspace(1, 30, 3000))
    coder = agree(len(z), levels, None, scheme, None)
    sent = coder.send(z, np.random.default_rng(0), 1.0)
    plan = [Quantizer(coder.pool.points(code)) for code in sent.plan.codes]
    spans = [span for _, span in sent.plan.spans()]
    ideal = np.concatenate([q.decode(q.encode(z[s])) for q, s in zip(plan, spans, strict=True)])
    output = decode(sent.symbols, levels, scheme=scheme)
    assert 0 < sent.signalling.mean() < 0.8
    np.testing.assert_array_equal(output[~sent.signalling], ideal[~sent.signalling])


@pytest.mark.parametrize("scheme", ["thrifty", "dartboard"])
@pytest.mark.parametrize("levels", [2, 3, 4, 9])
def test_a_loop_over_the_samples_sends_the_same_symbols(scheme, levels):
    for seed, T in enumerate([5, 40, 300, 4000, 4001]):
        z = np.random.default_rng(seed).beta(2, np.linspace(1, 30, T))
        expected = looped_encode(z, levels, scheme, seed)
        assert encode(z, levels, seed, scheme=scheme).tolist() == expected


@each_setting
@pytest.mark.parametrize("value", [0.0, 0.5, 1.0])
def test_constant_empty_and_very_short_signals(settings, value):
    for T in (0, 1, 2, 3, 4, 5, 17, 500):
        x = transmit(np.full(T, value), **settings)
        assert x.symbols.shape == x.output.shape == x.signalling.shape == (T,)
        assert (x.symbols < 4).all() and ((x.output >= 0) & (x.output <= 1)).all()


@pytest.mark.parametrize("scheme", list(SCHEMES)[:3])
def test_a_pool_of_one_code_needs_no_index(scheme):
    x = transmit(ECG[:900], codes=[POOL[1]], scheme=scheme)
    assert not len(x.switches) and x.signalling.sum() <= 5
    np.testing.assert_array_equal(x.output[5:], POOL[1].decode(POOL[1].encode(ECG[5:900])))


@pytest.mark.parametrize(
    ("scheme", "scale"), [("dartboard", 1e-3), ("weissman-merhav", 1), ("linder-lugosi", 1)]
)
def test_the_most_levels_work(scheme, scale):
    x = transmit(ECG[:100], 64, scheme=scheme, scale=scale)
    assert np.abs(x.output - ECG[:100])[~x.signalling].max() < 0.1


@pytest.mark.parametrize("load", [om.data.camera, om.data.ecg])
def test_the_default_beats_the_uniform_quantizer_on_real_signals(load):
    z = load()["Level"]
    for levels in range(2, 17):
        assert transmit(z, levels).distortion < 0.7 * uniform(levels).distortion(z)


@pytest.mark.parametrize("levels", [2, 5, 16])
def test_the_default_is_the_uniform_quantizer_where_nothing_is_to_be_gained(levels):
    z = np.random.default_rng(0).random(20_000)
    np.testing.assert_array_equal(encode(z, levels), uniform(levels).encode(z))
    assert transmit(z, levels).distortion == uniform(levels).distortion(z)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: encode([0.2, 1.5]), r"signal\[1\] is 1.5"),
        (lambda: encode([0.2, 0.1, np.nan]), r"signal\[2\] is nan"),
        (lambda: encode(np.zeros((2, 2))), r"signal has shape \(2, 2\).*ravel"),
        (lambda: encode(["a"]), "signal must be"),
        (lambda: decode([0, 4]), r"symbols\[1\] is 4.0.*0 to 3"),
        (lambda: decode([-1]), r"symbols\[0\] is -1"),
        (lambda: decode([1, 1, 0.5]), r"symbols\[2\] is 0.5"),
        (lambda: decode([np.nan]), r"symbols\[0\] is nan"),
        (lambda: decode([0, 1, 2], horizon=2), "horizon is 2.*from 3"),
        (lambda: encode([0.5], horizon=10**30), "horizon is"),
        (lambda: encode([0.5], levels=1), "levels is 1"),
        (lambda: decode([0], levels=65), "levels is 65"),
        (lambda: encode([0.5], seed=-1), "seed is -1"),
        (lambda: encode([0.5], scale=0), "scale is 0"),
        (lambda: encode([0.5], scheme="best"), "scheme is 'best'"),
        (lambda: encode([0.5], codes=[]), "codes is"),
        (lambda: encode([0.5], codes=[uniform(4), uniform(2)]), r"codes\[1\].*4 levels"),
        (lambda: encode([0.5], codes=POOL, horizon=10**8), r"len\(codes\) \* horizon"),
        (lambda: encode([0.5], codes=POOL, scheme="linder-lugosi"), "its own grid"),
        (lambda: encode([0.5], scale=2, scheme="linder-lugosi"), "fixed rate"),
        (lambda: decode([3] * 100, scheme="weissman-merhav"), r"symbols\[0:8\] spell 65535"),
        (lambda: Quantizer([0.5, 2]), r"points\[1\] is 2"),
        (lambda: Differential(4, step=0), "step is 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_code_that_leaves_the_range_is_named():
    class Loud(Quantizer):
        def decode(self, symbols):
            return 3 * super().decode(symbols)

    with pytest.raises(ValueError, match=r"codes\[1\].decode\(symbols\)\[0\] is 1.5"):
        encode([0.5], 2, codes=[uniform(2), Loud([0, 0.5])])
