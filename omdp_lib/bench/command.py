"""The ``omdp`` command."""

import argparse
import ast
import io
import sys
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

from omdp_lib.bench.reports.export import REPORT
from omdp_lib.bench.reports.report import Report, load
from omdp_lib.bench.suites import SUITES
from omdp_lib.bench.sweeps.entries import entries
from omdp_lib.bench.sweeps.suite_choice import choose_suites
from omdp_lib.bench.sweeps.sweep import BASELINES, sweep
from omdp_lib.bench.userfile import find_learners, load_file
from omdp_lib.game.engine.loop import BACKENDS


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command. It returns 0, or 1 if some games failed, or 2 if nothing came of it."""
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, the output would have an encoding without the tables' minus sign.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        return options.action(options)
    except (ValueError, OSError, ImportError) as error:
        print(f"omdp: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nomdp: interrupted. The same command reuses the work kept.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="omdp", description="Benchmark online learners.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    bench = commands.add_parser("bench", help="play a file's learners against the baselines")
    bench.set_defaults(action=_bench)
    add = bench.add_argument
    add("file", type=Path, help="a Python file with subclasses of om.Learner")
    many: dict[str, Any] = {"action": "append", "default": []}
    add("--learner", **many, help='a class, or a call such as "Mine(eta=0.1)" (default: all)')
    add("--set", **many, metavar="NAME=VALUE", help="an argument for the constructors")
    add("--grid", **many, metavar="NAME=A,B", help="report each of these values")
    add("--tune", **many, metavar="NAME=A,B", help="choose among them, on separate seeds")
    add("--suite", **many, help="a suite, or SUITE/INSTANCE (default: chosen to fit)")
    add("--horizons", type=_numbers, metavar="T,T", help="default: each suite's four")
    add("--runs", type=int, default=40, help="independent runs (%(default)s)")
    add("--tuning-runs", type=int, default=16, help="runs for each point tried (%(default)s)")
    add("--seed", type=int, default=0, help="fixes all randomness (%(default)s)")
    add("--switches", type=int, default=3, help="of the switching comparator (%(default)s)")
    add("--baselines", choices=BASELINES, default="all", help="(%(default)s)")
    add("--jobs", type=int, default=1, help="workers, or -1 for all cores (%(default)s)")
    add("--backend", choices=BACKENDS, default="numpy", help="jax compiles (%(default)s)")
    add("--out", type=Path, help="for kept work and numbered reports (default: bench-FILE)")

    show = commands.add_parser("show", help="print a saved report or comparison")
    show.set_defaults(action=_show)
    show.add_argument("file", type=Path, help="a saved file, its folder, or a folder of reports")
    show.add_argument("--table", help="only this suite, or SUITE/INSTANCE in full")
    show.add_argument("--export", type=Path, help="write tables and figures into a new folder")

    commands.add_parser("suites", help="list the suites").set_defaults(action=_suites)
    return parser


def _value(text: str) -> Any:
    """Return a Python literal, a number such as 1/3 or inf, or else the text itself."""
    text = text.strip()
    with suppress(SyntaxError, ValueError):
        return ast.literal_eval(text)
    with suppress(ValueError, ZeroDivisionError):
        return float(Fraction(text) if "/" in text else text)
    # As text, "false" would count as true.
    return {"true": True, "false": False}.get(text.lower(), text)


def _numbers(text: str) -> list[Any]:
    with suppress(SyntaxError, ValueError):
        return list(ast.literal_eval(f"[{text}]"))
    return [_value(part) for part in text.split(",")]


def _assignments(kind: str, texts: Sequence[str]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not name.isidentifier() or not value or name in given:
            raise ValueError(f"--{kind} is {text!r}, but it must be NAME=VALUE, once for each name")
        given[name] = _value(value) if kind == "set" else _numbers(value)
        if kind != "set" and ",," in f",{value}".replace(" ", ""):
            raise ValueError(f"--{kind} is {text!r}, but one of its values is empty")
    return given


def _bench(options: argparse.Namespace) -> int:
    given = {kind: _assignments(kind, getattr(options, kind)) for kind in ("set", "grid", "tune")}
    module = load_file(options.file)
    learners, notes = find_learners(module, options.learner, given)
    suites = options.suite or vars(module).get("SUITES")
    if suites is None:
        chosen, more = choose_suites(entries("LEARNERS", learners))
        suites, notes = [suite.name for suite in chosen], notes + more
    out = options.out or Path(f"bench-{options.file.stem}")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Some games failed")
        report = sweep(
            learners,
            suites,
            horizons=options.horizons,
            runs=options.runs,
            seed=options.seed,
            baselines=options.baselines,
            switches=options.switches,
            tuning_runs=options.tuning_runs,
            n_jobs=options.jobs,
            folder=out / "work",
            backend=options.backend,
        )
    report.notes[:0] = notes
    folder = _new_folder(out)
    # The files come first, since printing may fail, as it does into a pipe that is closed.
    try:
        report.export(folder)
    finally:
        with suppress(OSError):
            folder.rmdir()  # only if the export failed, and so left it empty
        print(f"\n{report}\n")
    print(f"Played {report.settings['played']} batches and reused {report.settings['reused']}.")
    print(f"The tables, figures and every run are in {folder}")
    return 1 if report.failures else 0


def _new_folder(out: Path) -> Path:
    """Create a folder whose number is above that of every earlier report."""
    number = _last_number(out.glob("report-*"))
    while True:  # another sweep may take a number at the same moment
        number += 1
        with suppress(FileExistsError):
            (folder := out / f"report-{number}").mkdir()
            return folder


def _last_number(folders: Iterable[Path]) -> int:
    numbers = [folder.name.removeprefix("report-") for folder in folders]
    return max((int(n) for n in numbers if n.isdecimal()), default=0)


def _show(options: argparse.Namespace) -> int:
    path = options.file
    if number := _last_number(file.parent for file in path.glob(f"report-*/{REPORT}")):
        path /= f"report-{number}"
        print(f"The newest report is {path}\n")
    saved = load(path / REPORT if path.is_dir() else path)
    if (options.table or options.export) and not isinstance(saved, Report):
        raise ValueError(f"{options.file} holds a comparison, which has no tables to export")
    print(saved.table(options.table) if options.table else saved)
    if options.export:
        saved.export(options.export)
    return 0


def _suites(options: argparse.Namespace) -> int:
    for name, suite in SUITES.items():
        print(f"{name:30}{', '.join(instance.name for instance in suite.instances)}")
    return 0
