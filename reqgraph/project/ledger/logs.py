"""Merging two projects' logs of one subject, so that both come to the same one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from reqgraph.kg.decisions import Action, Decision, in_force
from reqgraph.project.ledger.entries import Entry, Turn


class Logged(NamedTuple):
    """What makes two entries the same one. A link's statement is left out: keys change."""

    decision: Decision
    repeat: int


def next_turn(last: Turn, at: str) -> Turn:
    return (at, 0) if at > last[0] else (last[0], last[1] + 1)


def identified(log: list[Decision], *, worded: bool) -> dict[Logged, Turn]:
    """In the log's order, with each undo naming what it took back."""
    found: dict[Logged, Turn] = {}
    seen: Counter[Decision] = Counter()
    turn = ("", 0)
    for place, decision in enumerate(log):
        if decision.verdict == "undone" and not decision.undoes:
            last = in_force(log[:place])
            decision = decision._replace(undoes=last.mark if last else "")
        if not worded:
            decision = decision._replace(statement="")
        turn = next_turn(turn, decision.at)
        found[Logged(decision, seen[decision])] = turn
        seen[decision] += 1
    return found


def entries_of(log: list[Decision], *, worded: bool) -> Iterator[Entry]:
    for (decision, repeat), turn in identified(log, worded=worded).items():
        yield Entry(**decision._asdict(), repeat=repeat, after=turn if turn[1] else None)


def logged(entry: Entry) -> Logged:
    verdict = cast(Action, entry.verdict)
    decision = Decision(
        verdict, entry.by, entry.at, entry.note, entry.statement, entry.basis, entry.undoes
    )
    return Logged(decision, entry.repeat)


def merged(own: dict[Logged, Turn], entries: Iterable[Entry]) -> list[Logged]:
    """All entries of both, by time. None comes before one that its author had seen."""
    read = {logged(e): e.turn for e in sorted(entries, key=lambda e: e.turn, reverse=True)}
    if read.keys() <= own.keys():
        return list(own)
    if not own.keys() <= read.keys():
        read |= {each: min(turn, read.get(each, turn)) for each, turn in own.items()}
    return sorted(read, key=lambda each: (read[each], each))


def decisions(log: Iterable[Logged]) -> list[Decision]:
    return [each.decision for each in log]


def disagreement(own: dict[Logged, Turn], entries: list[Entry], log: list[Logged]) -> str | None:
    """What came of it, if each side decided without seeing the other, and differently."""
    if not own or len(log) == len(own) or len(log) == len(theirs := merged({}, entries)):
        return None
    here, there, now = (in_force(decisions(each)) for each in (own, theirs, log))
    if not (here and there and now) or here.verdict == there.verdict:
        return None
    return (
        f"{here.by} {here.verdict} it here and {there.by} {there.verdict} it in the file; "
        f"it is now {now.verdict}"
    )
