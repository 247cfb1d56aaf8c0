"""A Jupyter kernel driven by nbgrader, within limits of time, memory and output."""

import asyncio
import contextlib
import logging
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output
from nbgrader.preprocessors import Execute

from course.grader.assignment import notebook
from course.grader.autograde import Outcome

# Characters of a cell's output that are kept, and that end the kernel.
KEPT_TEXT, KEPT, FLOOD = 20_000, 2_000_000, 20_000_000
PASSED_ON = ("PATH", "LANG", "LC_ALL", "PYTHONPATH", "LD_LIBRARY_PATH", "HOME")
# IPython's own exit() would end the kernel a moment later, in some innocent cell.
STARTUP = "from sys import exit, exit as quit"


@dataclass(frozen=True)
class Limits:
    """Seconds for a cell and for a whole submission, and megabytes of memory."""

    cell_seconds: float = 30
    total_seconds: float = 600
    megabytes: float = 2000


class _Client(Execute):
    """Keeps the start of a cell's output, and every error."""

    printed = 0

    def output(
        self, outs: list[NotebookNode], msg: dict[str, Any], display_id: str | None, cell_index: int
    ) -> NotebookNode | None:
        content = msg["content"]
        room = KEPT_TEXT - sum(len(out.get("text", "")) for out in outs)
        self.printed += len(str(content))
        if self.printed > FLOOD:
            raise DeadKernelError("too much output")
        if msg["msg_type"] == "stream":
            if room <= 0:
                return None
            content["text"] = content["text"][:room]
        elif msg["msg_type"] != "error" and (self.printed > KEPT or len(outs) > 100):
            return None
        return super().output(outs, msg, None, cell_index)


class Kernel:
    """A session for one submission, in an empty folder. It is not a sandbox."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.deadline = time.monotonic() + limits.total_seconds
        self.folder = tempfile.TemporaryDirectory(prefix="grade-", ignore_cleanup_errors=True)
        self.runner = asyncio.Runner()
        self.client: Any = None

    def close(self) -> None:
        self.runner.run(self._stop())
        self.runner.close()
        self.folder.cleanup()

    def execute(self, source: str) -> Outcome:
        if time.monotonic() > self.deadline:
            return _stopped([], "was not run: the submission had used up its time")
        return self.runner.run(self._execute(source))

    async def _start(self) -> None:
        log = logging.Logger("kernel", logging.CRITICAL)
        # With no folders to search, the only kernel is this interpreter's.
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            ip=os.path.join(tempfile.mkdtemp(dir=self.folder.name), "k"),
            log=log,
        )
        # Only `limits` stop a cell: a busy machine can exceed nbclient's own few seconds.
        waits = {"timeout": None, "iopub_timeout": 86_400, "startup_timeout": 600}
        client: Any = _Client(**waits, record_timing=False, log=log)
        client.km, client.nb = manager, notebook([new_code_cell()])
        client.reset_execution_trackers()
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        await client.async_start_new_kernel(
            cwd=tempfile.mkdtemp(dir=self.folder.name),
            env=environment | {"OMP_NUM_THREADS": "1", "IPYTHONDIR": self.folder.name},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.client = client
        self.process = psutil.Process(client.km.provisioner.pid)
        await client.async_start_new_kernel_client()
        await client.async_execute_cell(new_code_cell(STARTUP), 0, store_history=False)

    async def _stop(self) -> None:
        if self.client is not None:
            client, self.client = self.client, None
            await client.km.shutdown_kernel(now=True)
            if client.kc is not None:
                client.kc.stop_channels()

    async def _execute(self, source: str) -> Outcome:
        if self.client is None:
            await self._start()
        cell = new_code_cell(source)
        self.client.printed = 0
        before = asyncio.all_tasks()
        task = asyncio.create_task(self.client.async_execute_cell(cell, 0, store_history=False))
        started, reason = time.monotonic(), ""
        while not (reason or task.done()):
            await asyncio.wait([task], timeout=0.05)
            if self.client.printed > FLOOD:
                reason = "printed without end"
            elif self._megabytes() > self.limits.megabytes:
                reason = f"used more than {self.limits.megabytes:g} MB of memory"
            elif not task.done() and time.monotonic() - started > self.limits.cell_seconds:
                reason = f"ran for more than {self.limits.cell_seconds:g} seconds"
        if not reason and task.exception() is None:
            return Outcome(cell.outputs)
        # An interrupt can be caught or ignored, so the kernel is killed.
        pending = asyncio.all_tasks() - before | {task}
        for waiting in pending:
            waiting.cancel()
        await asyncio.gather(*pending, return_exceptions=True)
        await self._stop()
        return _stopped(cell.outputs, reason or "crashed the kernel")

    def _megabytes(self) -> float:
        used = 0
        with contextlib.suppress(psutil.Error):
            for process in [self.process, *self.process.children(recursive=True)]:
                used += process.memory_info().rss
        return used / 1e6


def _stopped(outputs: list[NotebookNode], reason: str) -> Outcome:
    error = new_output("error", ename="Stopped", evalue=reason, traceback=[f"This cell {reason}."])
    return Outcome([*outputs, error], reason)
