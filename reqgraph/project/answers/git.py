"""Reading a git repository. Nothing that it configures is run, and nothing is fetched."""

import os
import re
import subprocess
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from reqgraph.errors import ReqgraphError

SECONDS = 60
MEGABYTES = 200
SAFE = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "protocol.allow": "never"}
# A hook sets these for its own repository, which need not be the one that is read.
INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class Span(NamedTuple):
    """Two commits. No `new` means the working tree."""

    old: str
    new: str | None


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def span_of(repository: Path, name: str) -> Span | None:
    """`A..B`, `A...B`, `A^!` or `A`, as `git diff` reads them. None if it names no commits."""
    if name.endswith("^!"):
        name = f"{name[:-2]}^..{name[:-2]}"
    first, *rest = re.split(r"(\.\.\.?)", name, maxsplit=1)
    ends = [_commit(repository, end or "HEAD") for end in (first, *rest[1:])]
    if not name.strip(".") or not all(ends):
        return None
    if rest[:1] == ["..."]:
        ends[0] = _git(repository, "merge-base", *ends, may_fail=True).decode().strip()
        if not ends[0]:
            raise ReqgraphError(
                f"{name}: the two share no commit. Fetch more history, or use `..`."
            )
    return Span(ends[0], ends[1] if rest else None)


def changed_files(repository: Path, span: Span) -> list[list[Path]]:
    """Each changed file's path, or its old and its new one."""
    # Comparing with the working tree would run each file through its configured filter.
    keys = _git(repository, "config", "-z", "--name-only", "--list").split(b"\0")
    filters = {os.fsdecode(key): "" for key in keys if key.startswith(b"filter.")}
    listed = _git(
        repository,
        *("diff", "--name-status", "-z", "-M", "--no-ext-diff", "--no-textconv", "--no-relative"),
        *("--ignore-submodules=dirty", *filter(None, span), "--"),
        settings=filters,
    )
    fields = iter(os.fsdecode(listed).split("\0")[:-1])
    return [[repository / next(fields) for _ in range(1 + (how[0] in "RC"))] for how in fields]


def extract(
    repository: Path, commit: str, path: Path, into: Path, suffixes: Collection[str]
) -> Path:
    """Write a file as it was, or a folder's files with these suffixes. Returns its place."""
    inner = path.relative_to(repository)
    wanted, total = [], 0
    listed = _git(repository, "ls-tree", "-r", "-l", "-z", commit, "--", inner.as_posix())
    for entry in os.fsdecode(listed).split("\0")[:-1]:
        facts, _, name = entry.partition("\t")
        mode, _, blob, size = facts.split()
        file = Path(name)
        regular = mode.startswith("100") and not file.anchor and ".." not in file.parts
        if regular and (file == inner or file.suffix.lower() in suffixes):
            wanted.append((blob, into / file))
            total += int(size)
    if total > MEGABYTES << 20:
        raise ReqgraphError(f"It is larger than the limit of {MEGABYTES} MB.")
    blobs = _git(repository, "cat-file", "--batch", given="".join(f"{b}\n" for b, _ in wanted))
    end = -1
    for _, file in wanted:
        start = blobs.index(b"\n", end + 1) + 1
        end = start + int(blobs[end + 1 : start].split()[2])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(blobs[start:end])
    return into / inner


def _commit(repository: Path, name: str) -> str:
    if name.startswith(("-", "^")) or not name.isprintable():
        return ""
    asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    found = _git(repository, *asked, may_fail=True).decode().strip()
    return found if re.fullmatch("[0-9a-f]+", found) else ""


def _git(
    repository: Path,
    *arguments: str,
    given: str = "",
    settings: dict[str, str] | None = None,
    may_fail: bool = False,
) -> bytes:
    """With `may_fail`, git's quiet "no" is an empty answer."""
    environment = {name: value for name, value in os.environ.items() if name not in INHERITED}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": ""}
    number = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for key, value in (SAFE | (settings or {})).items():
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        environment["GIT_CONFIG_COUNT"] = str(number := number + 1)
    command = ["git", "-C", str(repository), "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(
            command, input=given.encode(), env=environment, capture_output=True, timeout=SECONDS
        )
    except FileNotFoundError as error:
        raise ReqgraphError("git is not installed, and a git range needs it.") from error
    except subprocess.TimeoutExpired as error:
        raise ReqgraphError(f"git took over {SECONDS} s. Name a shorter range.") from error
    if done.returncode and not (may_fail and done.returncode == 1):
        said = done.stderr.decode(errors="replace").strip()
        raise ReqgraphError(f"git failed in {repository}: {said}")
    return done.stdout
