"""Play jobs, and keep each finished one in a folder under a name that says all it depends on."""

import hashlib
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from omdp_lib.bench.sweeps.fingerprint import Fingerprint, fingerprint
from omdp_lib.bench.sweeps.jobs import Fault, Job
from omdp_lib.bench.sweeps.library import Opaque, library_digest, package_digest
from omdp_lib.core.types import Array
from omdp_lib.game.engine.workers import parallel_calls
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Problem
from omdp_lib.game.storage import archive

KIND = "batch"


class Store:
    """The work of one sweep. It counts batches, and its `doubts` say what is not kept."""

    def __init__(self, folder: archive.File | None, n_jobs: int, quiet: bool) -> None:
        self.folder = None if folder is None else Path(folder)
        self.n_jobs, self.quiet = n_jobs, quiet
        self.played = self.reused = 0
        self.doubts: list[str] = []
        self.prints: dict[int, tuple[Any, Fingerprint]] = {}
        if self.folder is None:
            return
        for path in filter(Path.is_file, (self.folder, *self.folder.parents)):
            raise ValueError(f"folder is {str(folder)!r}, but {path} is a file")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self.common = [library_digest(), package_digest("numpy"), version("scipy"), sys.version]
        except Opaque as error:
            self.folder = None
            self.doubts.append(f"No work is kept or reused, because {error}.")

    def register(self, name: str, thing: Learner | Problem) -> str | None:
        """Take the fingerprint of a learner or a problem before it plays, and return its digest."""
        taken = fingerprint(thing)
        self.prints[id(thing)] = thing, taken
        doubt = f"Work on {name} is not kept or reused, because {taken.doubt}."
        if taken.doubt and self.folder and doubt not in self.doubts:
            self.doubts.append(doubt)
        return taken.digest

    def job(self, learner: Learner, problem: Problem, batch: tuple[int, int], switches: Any) -> Job:
        """Return the job of a registered learner and problem."""
        imports = self.prints[id(learner)][1].imports | self.prints[id(problem)][1].imports
        return Job(learner, problem, *batch, switches, imports)

    def play(self, jobs: Sequence[Job], title: str) -> list[dict[str, Array] | Fault]:
        """Return what each job gives, playing only those that the folder lacks."""
        from tqdm import tqdm

        paths = [self._path(job) for job in jobs]
        done: list[Any] = [_recall(path) for path in paths]
        missing = [k for k, values in enumerate(done) if values is None]
        self.reused += len(jobs) - len(missing)
        with tqdm(
            desc=title,
            total=sum(jobs[k].problem.T for k in missing),
            disable=self.quiet or not missing,
            mininterval=0.2 if sys.stderr.isatty() else 5,
            bar_format="{l_bar}{bar:30}| {elapsed}, about {remaining} left",
            smoothing=0,
        ) as bar:
            for index, values in parallel_calls([jobs[k] for k in missing], self.n_jobs):
                k = missing[index]
                done[k], path = values, paths[k]
                if not isinstance(values, Fault):
                    self.played += 1
                    if path is not None:
                        header = {"key": path.stem, "arrays": list(values)}
                        archive.write(path, KIND, header, values, overwrite=True)
                bar.update(jobs[k].problem.T)
        return done

    def _path(self, job: Job) -> Path | None:
        digests = [self.prints[id(thing)][1].digest for thing in (job.learner, job.problem)]
        if self.folder is None or None in digests:
            return None
        facts = json.dumps([*self.common, *digests, job.seed, job.runs, job.switches])
        return self.folder / f"{hashlib.sha256(facts.encode()).hexdigest()[:40]}.npz"


def _recall(path: Path | None) -> dict[str, Array] | None:
    """Return the batch kept at `path`. One that is absent or damaged is simply played again."""
    if path is None:
        return None

    def build(header: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Array] | None:
        return {n: arrays[n] for n in header["arrays"]} if header["key"] == path.stem else None

    with suppress(FileNotFoundError, ValueError):
        return archive.read(path, {KIND: build})
    return None
