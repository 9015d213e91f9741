"""The gate for a team's CI. It reads the graph and never writes to it."""

import os
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import WAITING
from reqgraph.kg.store import Graph, Store
from reqgraph.loaders.files import starts_with
from reqgraph.project.bulk import bulk
from reqgraph.project.files import spare_sources, write_whole
from reqgraph.project.textlines import Format, count_records, line_of, read_utf8
from reqgraph.services.check.baseline import compared
from reqgraph.services.check.findings import RULES, SKIP_STATES, Finding, Known, RuleName, Setting
from reqgraph.services.check.rules import Inspection
from reqgraph.settings import FILE_NAME, read_settings

Location = str | os.PathLike[str]

BASELINE = Format("baseline", 1, merges=False)
LEVELS = 'Each rule is "error", "warning" or "off".'
HEAD = 2_000  # bytes in which a file shows what it is


class RuleResult(NamedTuple):
    rule: RuleName
    level: Setting
    found: int
    new: int


class Checked(NamedTuple):
    """It has `passed` unless a finding is both new and an error. `fixed` has what the baseline
    still lists and is no longer found. `notes` say what the rules could not see."""

    passed: bool
    requirements: int
    rules: list[RuleResult]
    findings: list[Finding]
    fixed: list[Known]
    notes: list[str]


@bulk()
def check(
    store: Store,
    root: Path,
    folder: Path,
    *,
    settings: Location | None = None,
    baseline: Location | None = None,
    update_baseline: bool = False,
    sarif: Location | None = None,
    lines: bool = False,
) -> Checked:
    """With `lines` or `sarif`, the imported files are read to find each finding's line."""
    levels, skip_states = _settings(Path(settings) if settings else None, folder)
    active = {rule: level for rule, level in levels.items() if level != "off"}
    if update_baseline and not baseline:
        raise ReqgraphError("--update-baseline needs --baseline FILE.")
    if baseline and sarif and Path(baseline).resolve() == Path(sarif).resolve():
        raise ReqgraphError(f"{sarif} cannot be both the baseline and the SARIF file.")
    if sarif:
        _check_replaceable(store, root, Path(sarif), "SARIF", b"sarif-2.1.0")
    if baseline and update_baseline:
        _check_replaceable(store, root, Path(baseline), "baseline", b'"reqgraph-baseline"')
    known = _read_baseline(Path(baseline), update_baseline) if baseline else []

    def work(graph: Graph) -> Inspection:
        inspection = Inspection(graph, active, skip_states)
        for waiting in graph.nodes(uris=[WAITING]):
            number = count_records(waiting.text("mentions"))
            inspection.notes.append(
                f"Decisions that wait for an end, and so count for nothing: {number:,}. "
                "`reqgraph decisions import` lists them."
            )
        if lines or sarif:
            from reqgraph.project.answers.locating import located

            inspection.findings = located(graph, root, inspection.findings)
        return inspection

    inspection = store.read(work)
    findings, gone = compared(inspection.findings, known)
    seen = active.keys() - inspection.partial
    if baseline and update_baseline:
        entries = [*(f.fingerprint for f in findings), *(k for k in gone if k.rule not in seen)]
        write_whole(Path(baseline), BASELINE.text(map(line_of, sorted(entries))).encode())
        findings = [finding._replace(new=False) for finding in findings]
    if sarif:
        _write_sarif(Path(sarif), root, findings, inspection.notes, bool(baseline))
    found, new = Counter(f.rule for f in findings), Counter(f.rule for f in findings if f.new)
    return Checked(
        not any(finding.new and finding.level == "error" for finding in findings),
        len(inspection.requirements),
        [RuleResult(rule, level, found[rule], new[rule]) for rule, level in levels.items()],
        findings,
        [entry for entry in gone if entry.rule in seen],
        inspection.notes,
    )


def _settings(given: Path | None, folder: Path) -> tuple[dict[RuleName, Setting], list[str]]:
    if given and not given.is_file():
        raise ReqgraphError(f"{given} is not a file.")
    path = given or folder / FILE_NAME
    defaults: dict[str, object] = {name: rule.level for name, rule in RULES.items()}
    try:
        values = read_settings(path, "check", defaults | {"skip_states": SKIP_STATES})
    except ReqgraphError as error:
        raise ReqgraphError(f"{error} {LEVELS}") from error
    for rule in RULES:
        if values[rule] not in get_args(Setting):
            raise ReqgraphError(f"{path}: [check] {rule} cannot be {values[rule]!r}. {LEVELS}")
    if not all(isinstance(state, str) for state in values["skip_states"]):
        raise ReqgraphError(f'{path}: [check] skip_states must be texts, as in ["Rejected"].')
    return {rule: values[rule] for rule in RULES}, values["skip_states"]


def _read_baseline(path: Path, updating: bool) -> list[Known]:
    """Writing it anew is the way out of a merge conflict or a damaged line."""
    if not updating and not path.exists():
        raise ReqgraphError(f"{path} does not exist. --update-baseline writes it.")
    try:
        return [known for _, known in BASELINE.records(read_utf8(path), str(path), Known)]
    except ReqgraphError:
        if updating:
            return []
        raise


def _check_replaceable(store: Store, root: Path, path: Path, kind: str, sign: bytes) -> None:
    """Only a file of the same kind is, which also spares those inside an imported folder."""
    spare_sources(store, root, path)
    if not path.parent.is_dir():
        raise ReqgraphError(f"{path} cannot be written: there is no folder {path.parent}.")
    head = starts_with(path)[:HEAD].removeprefix(BOM_UTF8).strip() if path.is_file() else b""
    if (path.exists() and not path.is_file()) or (
        head and (head[:1] not in b"{<" or sign not in head)
    ):
        raise ReqgraphError(f"{path} is no {kind} file, so it is not overwritten. Name another.")


def _write_sarif(
    path: Path, root: Path, findings: Sequence[Finding], notes: Sequence[str], baseline: bool
) -> None:
    from reqgraph.services.check.sarif import sarif

    repository = next((above for above in (root, *root.parents) if (above / ".git").exists()), root)
    base = root.relative_to(repository).as_posix()
    write_whole(path, sarif(findings, notes, base=base, compared=baseline))
