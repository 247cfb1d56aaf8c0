"""Saved results, LaTeX, figures and CSV."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.game.storage import archive

HERE = Path(__file__).parent
NAMES = ["=1+1", "[my_algo] 50% & #1 {x}^~\\", "*η<Λ|$x$ é 学", "_1e5", "<script>"]


@pytest.fixture(scope="module")
def report():
    learners = {name: om.Hedge(eta=0.1 * k) for k, name in enumerate(NAMES, 1)}
    odd = om.bench.Instance("../50% $_", lambda T: om.Experts(om.instances.coins(T)))
    tuned = om.bench.Tuned(om.Exp3, scale=[1, 2])
    return om.bench.sweep(learners, odd, horizons=[20, 40], baselines=[tuned], quiet=True)


def comparison():
    mdp = om.MDP(np.random.default_rng(0).dirichlet(np.ones(14), (14, 2)))
    problem = om.Continuing(mdp, om.instances.drifting(6, (14, 2)))
    yield om.compare({"a": om.Uniform()}, problem, 2, 5, ["state"])
    problem = om.Experts(om.instances.coins(8))
    yield om.compare({0.5: om.AdaHedge(), "b": om.Exp3()}, problem, 2, 2**70, ["snapshot"])


def test_a_report_comes_back_whole(report, tmp_path):
    report.save(tmp_path / "r")
    loaded = om.bench.load(tmp_path / "r")
    np.testing.assert_equal([vars(c) for c in loaded.cells], [vars(c) for c in report.cells])
    assert (loaded.settings, loaded.learners) == (report.settings, report.learners)
    assert loaded.settings["versions"]["omdp_lib"] == om.__version__
    assert repr(loaded) == repr(report)


@pytest.mark.parametrize("results", list(comparison()))
def test_a_comparison_comes_back_whole(results, tmp_path):
    results.save(tmp_path / "first")
    om.Results.load(tmp_path / "first").save(tmp_path / "second")
    loaded = om.bench.load(tmp_path / "second")
    assert list(loaded) == list(results) and loaded.versions["omdp_lib"] == om.__version__
    for name, result in results.items():
        for field in vars(result).keys() - {"learner", "problem"}:
            np.testing.assert_equal(getattr(loaded[name], field), getattr(result, field))
    assert loaded.chart().to_dict() == results.chart().to_dict()


def test_files_of_format_1_still_open():
    report = om.bench.load(HERE / "sweep_format_1.npz")
    means = report.summary().set_index(["learner", "T"])["mean"]
    assert means["FollowTheLeader"].to_dict() == {10: 4.75, 20: 9.75}
    assert report.tuning().query("chosen").point.tolist() == ["eta=0.1"] * 2
    assert set(report.left_out().learner) == {"OREPS"}
    assert (report.settings["seed"], report.settings["runs"]) == (3, 2)
    assert "FollowTheLeader" in report.table("alternating").latex()

    results = om.Results.load(HERE / "comparison_format_1.npz")
    leader = results["leader"]
    assert leader.final_regret.tolist() == [4.75, 4.75] and leader.seed == 3
    assert leader.history["snapshot"]["G"][-1, :, 0].tolist() == [4.5, 5]
    assert results["Hedge"].learner.eta == 0.5 and results.chart().panels


def test_damage_never_gives_other_numbers(tmp_path):
    path, data = tmp_path / "r.npz", (HERE / "sweep_format_1.npz").read_bytes()
    wanted = [vars(cell) for cell in om.bench.load(HERE / "sweep_format_1.npz").cells]
    spoilt = [b"", b"text", data[: len(data) // 2]]
    spoilt += [data[:k] + bytes([data[k] ^ 85]) + data[k + 1 :] for k in range(0, len(data), 61)]
    refused = 0
    for one in spoilt:
        path.write_bytes(one)
        try:
            np.testing.assert_equal([vars(cell) for cell in om.bench.load(path).cells], wanted)
        except ValueError as error:
            refused += "r.npz is damaged" in str(error)
    assert refused > len(spoilt) / 2


def test_newer_pickled_and_other_files_are_refused(tmp_path):
    header = np.frombuffer(json.dumps({"format": 2, "kind": "sweep"}).encode(), np.uint8)
    np.savez(tmp_path / "new.npz", header=header)
    with pytest.raises(ValueError, match=r"has format 2.*upgrade"):
        om.bench.load(tmp_path / "new.npz")
    np.savez(tmp_path / "pickled.npz", header=np.array([{}]))
    with pytest.raises(ValueError, match="allow_pickle=False"):
        om.bench.load(tmp_path / "pickled.npz")
    with pytest.raises(ValueError, match="holds 'sweep'"):
        om.Results.load(HERE / "sweep_format_1.npz")


def test_nothing_is_overwritten_by_accident_or_in_part(report, tmp_path, monkeypatch):
    path = tmp_path / "precious"
    path.write_text("mine")
    for save in (report.save, report.table().save, next(comparison()).save, report.export):
        with pytest.raises(FileExistsError):
            save(path)
    with pytest.raises(FileExistsError):
        report.export(tmp_path)
    monkeypatch.setattr(archive.os, "fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        report.save(path, overwrite=True)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "mine"


def test_a_failed_export_leaves_nothing_in_the_way_of_the_next(report, tmp_path, monkeypatch):
    monkeypatch.setattr("omdp_lib.bench.reports.figure.plot", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        report.export(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def exported(report, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    report.export(folder)
    return folder


def test_text_stays_text(report, exported):
    with (exported / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["learner"] for row in rows} == {f"'{name}" for name in NAMES} | {"Exp3"}
    assert float(rows[0]["mean"]) == report.summary()["mean"][0]
    assert "<script>" not in report.table()._repr_html_()
    assert [text.get_text() for text in report.plot().legends[0].get_texts()][1:] == NAMES


def test_the_figure_is_vectors_with_real_fonts(exported):
    pdf = (exported / "own.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Subtype /Image" not in pdf and b"/Type3" not in pdf


def test_the_tables_numbers_are_the_frames(report):
    row, T = report.table().rows[1], "T == 40"
    mean, half = map(float, row[1].strip("†").split(" ± "))
    wanted = report.summary().query(T).iloc[1]
    assert mean == pytest.approx(wanted["mean"], abs=0.05)
    assert 0 <= half - (wanted.high - wanted["mean"]) < 0.1
    difference = float(row[2].split()[0].replace("−", "-"))
    assert difference == pytest.approx(-report.paired().query(T).difference.iloc[0], abs=0.05)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_the_tables_and_the_figure_compile(exported):
    inputs = "".join(rf"\input{{{path.name}}}" for path in exported.glob("own*.tex"))
    assert inputs.count("input") == 3
    (exported / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        rf"{inputs}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=exported, capture_output=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout
    assert r"95\% intervals" in (exported / "own-figure.tex").read_text()
