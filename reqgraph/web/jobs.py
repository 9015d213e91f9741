"""Long work, each piece in a process of its own, which can be killed and dies with the server."""

import logging
import re
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any, Literal, NamedTuple

import orjson

from reqgraph.errors import NotFoundError, ReqgraphError
from reqgraph.kg.query import BusyError
from reqgraph.project.files import write_whole

State = Literal["waiting", "running", "done", "failed", "cancelled", "interrupted"]
OPEN: tuple[State, ...] = ("waiting", "running")
KEPT, MOST_OPEN = 50, 20
RESULT = "result.json"


class Call(NamedTuple):
    """A method of `Project`. If it writes a `file`, that file's path is its first argument."""

    method: str
    arguments: Sequence[object] = ()
    options: Mapping[str, object] = {}
    file: str | None = None
    writes: bool = True
    root: Path | None = None


@dataclass
class Job:
    """`done` and `total` are units of `step`. A job with no `user` is the server's own."""

    id: str
    kind: str
    user: str | None
    asked: dict[str, Any]
    file: str | None
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="microseconds"))
    state: State = "waiting"
    step: str = ""
    done: int = 0
    total: int = 0
    seconds: float = 0
    error: str | None = None


class Jobs:
    """Jobs that write run one after another, and those that only read in a line beside them."""

    def __init__(self, project: Path, root: Path, after_writing: Callable[[], None]) -> None:
        self._project, self._root, self._after_writing = project, root, after_writing
        self._lines = {writes: ThreadPoolExecutor(1) for writes in (False, True)}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._lock = Lock()
        self._jobs: dict[str, Job] = {}
        for folder in (project / "jobs").glob("*"):
            try:
                job = Job(**orjson.loads((folder / "job.json").read_bytes()))
            except (OSError, ValueError, TypeError):
                shutil.rmtree(folder, ignore_errors=True)
                continue
            job.state = "interrupted" if job.state in OPEN else job.state
            self._jobs[job.id] = job

    def all(self) -> list[Job]:
        """The newest first."""
        return sorted(self._jobs.values(), key=lambda job: job.at, reverse=True)

    def get(self, key: str) -> Job:
        if not (job := self._jobs.get(key)):
            raise NotFoundError(f"There is no such job. The last {KEPT} are kept.")
        return job

    def output(self, key: str, *, file: bool = False) -> Path:
        job = self.get(key)
        if job.state != "done" or (file and not job.file):
            raise NotFoundError(
                f"The job is {job.state}, and has no {'file' if file else 'result'}."
            )
        return self._folder(job) / (job.file if file and job.file else RESULT)

    def start(self, kind: str, user: str | None, asked: dict[str, Any], call: Call) -> Job:
        for other in self.all() if user else ():
            if other.user is None:  # no person waits for the server's own work
                self._stop(other, "cancelled")
        with self._lock:
            if sum(job.state in OPEN for job in self._jobs.values()) >= MOST_OPEN:
                raise BusyError(f"{MOST_OPEN} jobs are waiting already. Try again later.")
            over = [job for job in self.all() if job.state not in OPEN]
            own = [] if user else [j for j in over if not j.user]  # the last may still be unread
            for old in own + [j for j in over if j.user][KEPT - 1 :]:
                shutil.rmtree(self._folder(self._jobs.pop(old.id)), ignore_errors=True)
            job = Job(secrets.token_hex(8), kind, user, asked, call.file)
            self._folder(job).mkdir(parents=True)
            self._save(job)
            self._jobs[job.id] = job
        self._lines[call.writes].submit(self._run, job, call)
        return job

    def cancel(self, key: str) -> Job:
        return self._stop(self.get(key), "cancelled")

    def close(self) -> None:
        for job in self.all():
            self._stop(job, "interrupted")
        for line in self._lines.values():
            line.shutdown()

    def _stop(self, job: Job, state: State) -> Job:
        """Every write is one transaction, so a killed job leaves each whole or not begun."""
        with self._lock:
            if job.state in OPEN:
                job.state = state
                if process := self._processes.get(job.id):
                    process.kill()
                self._save(job)
        return job

    def _run(self, job: Job, call: Call) -> None:
        started, error = time.monotonic(), None
        try:
            self._follow(job, call)
        except (ReqgraphError, OSError) as failure:
            ours = rf"{re.escape(str(self._project))}[/\\](uploads|jobs)[/\\]\w+[/\\]"
            error = re.sub(ours, "", str(failure))
        except Exception:  # the pool would swallow it, and the job would run for ever
            logging.getLogger(__name__).exception("The job %s failed.", job.id)
            error = "The server failed. Its log has the cause."
        with self._lock:
            self._processes.pop(job.id, None)
            if job.state not in OPEN:
                return
            job.seconds, job.error = round(time.monotonic() - started, 1), error
            job.state = "failed" if error else "done"
            self._save(job)
        if call.writes:
            self._after_writing()

    def _follow(self, job: Job, call: Call) -> None:
        folder = self._folder(job)
        arguments = [folder / call.file, *call.arguments] if call.file else call.arguments
        place = self._project, call.root or self._root, job.user, folder / RESULT
        with self._lock:
            if job.state != "waiting":
                return
            job.state = "running"
            self._processes[job.id] = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "reqgraph.web.job"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,  # Ctrl+C is for the server, which then ends its jobs
            )
        assert process.stdin and process.stdout
        with process:
            order = [place, call.method, arguments, call.options]
            process.stdin.write(orjson.dumps(order, str, orjson.OPT_APPEND_NEWLINE))
            for line in process.stdout:
                if not line.endswith(b"\n"):  # it was killed in mid-line
                    break
                if isinstance(told := orjson.loads(line), str):
                    raise ReqgraphError(told)
                job.step, job.done, job.total = told
        if process.returncode:
            raise ReqgraphError("The job's process ended early. The server's log may say why.")

    def _folder(self, job: Job) -> Path:
        return self._project / "jobs" / job.id

    def _save(self, job: Job) -> None:
        with suppress(ReqgraphError):  # on a full disk the record in memory must still end
            write_whole(self._folder(job) / "job.json", orjson.dumps(job))
