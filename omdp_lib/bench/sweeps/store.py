"""Play jobs, keep each finished one in a folder, and reuse those that still hold."""

import hashlib
import json
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from omdp_lib.bench.sweeps.fingerprint import Fingerprint, fingerprint
from omdp_lib.bench.sweeps.jobs import Fault, Job, Values, opening
from omdp_lib.bench.sweeps.library import library_digest
from omdp_lib.game.engine.workers import parallel_calls
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Problem
from omdp_lib.game.storage import archive

KIND = "batch"


class Store:
    """The work of one sweep. It counts batches, and its `notes` say what is not kept or reused.

    A batch's file is named ``LEARNER-INSTANCE-KEY.npz``, by digests of all that is known to
    decide its numbers. The user's code may also read files, so what it does is tested twice: the
    key covers the `opening` of the game, and one whole batch is played again before any is reused.
    """

    def __init__(
        self, folder: archive.File | None, versions: dict[str, str], n_jobs: int, quiet: bool
    ) -> None:
        self.folder = None if folder is None else Path(folder)
        self.n_jobs, self.quiet = n_jobs, quiet
        self.played = self.reused = 0
        self.notes: list[str] = []
        self._known: dict[int, tuple[str, Fingerprint]] = {}
        self._openings: dict[tuple[int, int], str] = {}
        self._replayed: set[str] = set()
        if self.folder is None:
            return
        for path in filter(Path.is_file, (self.folder, *self.folder.parents)):
            raise ValueError(f"folder is {str(folder)!r}, but {path} is a file")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._versions = [library_digest(), versions, version("scipy")]
        if library_digest() is None:
            self._warn("No work is kept or reused: omdp_lib has changed since Python started.")
            self.folder = None

    def register(self, name: str, thing: Learner | Problem) -> str | None:
        """Take the fingerprint of a learner or a problem before it plays, and return its digest."""
        try:
            self._known[id(thing)] = name, fingerprint(thing)
        except Exception as error:  # objects pickle themselves, and may fail in any way
            self._warn(f"Work on {name} is not kept or reused: it cannot be pickled ({error}).")
            return None
        return self._known[id(thing)][1].digest

    def play(self, jobs: Sequence[Job], title: str) -> list[Values | Fault]:
        """Return what each job gives, playing only those that the folder lacks."""
        paths = [self._path(job) for job in jobs]
        self._discard_stale(jobs, paths, f"{title}, checking kept work")
        done: list[Any] = [_recall(path) for path in paths]
        missing = [k for k, values in enumerate(done) if values is None]
        self.reused += len(jobs) - len(missing)
        for k, values in self._outcomes(jobs, missing, title):
            done[k], path = values, paths[k]
            if not isinstance(values, Fault):
                self.played += 1
                if path is not None:
                    header = {"key": path.stem, "arrays": list(values)}
                    archive.write(path, KIND, header, values, overwrite=True)
        return done

    def _outcomes(
        self, jobs: Sequence[Job], chosen: list[int], title: str
    ) -> Iterator[tuple[int, Values | Fault]]:
        from tqdm import tqdm

        with tqdm(
            desc=title,
            total=sum(jobs[k].problem.T for k in chosen),
            disable=self.quiet or not chosen,
            mininterval=0.2 if sys.stderr.isatty() else 5,
            bar_format="{l_bar}{bar:30}| {elapsed}, about {remaining} left",
            smoothing=0,
        ) as bar:
            for index, values in parallel_calls([jobs[k] for k in chosen], self.n_jobs):
                yield chosen[index], values
                bar.update(jobs[chosen[index]].problem.T)

    def _path(self, job: Job) -> Path | None:
        pair = id(job.learner), id(job.problem)
        if self.folder is None or not all(one in self._known for one in pair):
            return None
        (_, learner), (instance, problem) = (self._known[one] for one in pair)
        if (learner.user_code or problem.user_code) and pair not in self._openings:
            self._openings[pair] = _behaviour(job.learner, job.problem)
        facts = [*self._versions, learner.digest, problem.digest, self._openings.get(pair)]
        key = _digest([*facts, job.seed, job.runs, job.switches, job.backend])
        return self.folder / f"{learner.digest[:12]}-{_digest(instance)[:12]}-{key[:32]}.npz"

    def _discard_stale(self, jobs: Sequence[Job], paths: list[Path | None], title: str) -> None:
        """Replay the longest kept batch of each learner and instance that has the user's code."""
        kept = {k: (path, old) for k, path in enumerate(paths) if path and (old := _recall(path))}

        def suspects(k: int) -> dict[str, str]:
            """Return the names of the batch's parts with the user's code, by their files."""
            learner, instance, _ = kept[k][0].name.split("-")
            parts = {f"{learner}-*-*.npz": jobs[k].learner, f"*-{instance}-*.npz": jobs[k].problem}
            known = {pattern: self._known[id(thing)] for pattern, thing in parts.items()}
            return {pattern: name for pattern, (name, taken) in known.items() if taken.user_code}

        chosen = []
        for k in sorted(kept, key=lambda k: (-jobs[k].problem.T, jobs[k].runs)):
            if suspects(k).keys() - self._replayed:
                self._replayed.update(suspects(k))
                chosen.append(k)
        for k, values in self._outcomes(jobs, chosen, title):
            path, old = kept[k]
            if not _agree(old, values):
                for pattern, name in suspects(k).items():
                    self._warn(f"Work on {name} is played again: a kept batch gave other numbers.")
                    for stale in path.parent.glob(pattern):
                        stale.unlink(missing_ok=True)

    def _warn(self, note: str) -> None:
        # Said at once, since a sweep that is killed gives no report.
        if self.folder and note not in self.notes:
            self.notes.append(note)
            warnings.warn(note, stacklevel=2)


def _digest(facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def _behaviour(learner: Learner, problem: Problem) -> str:
    """Return a digest of a game's opening: its scores, and the learner's state if that repeats."""
    first, second = opening(learner, problem), opening(learner, problem)
    if isinstance(first, Fault) or isinstance(second, Fault):
        return ""
    state = None
    with suppress(Exception):  # the state may hold an open file, or the time
        (state,) = {fingerprint(vars(result.learner)).digest for result in (first, second)}
    return _digest([first.reward.tolist(), first.regret.tolist(), state])


def _agree(old: Values, new: Values | Fault) -> bool:
    if isinstance(new, Fault) or old.keys() != new.keys():
        return False
    return all(np.allclose(old[name], new[name], 1e-12, 1e-9) for name in old.keys() - {"seconds"})


def _recall(path: Path | None) -> Values | None:
    """Return the batch kept at `path`. One that is absent or damaged is simply played again."""
    if path is None:
        return None

    def build(header: dict[str, Any], arrays: dict[str, Any]) -> Values | None:
        return {n: arrays[n] for n in header["arrays"]} if header["key"] == path.stem else None

    with suppress(FileNotFoundError, ValueError):
        return archive.read(path, {KIND: build})
    return None
