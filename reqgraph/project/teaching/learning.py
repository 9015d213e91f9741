"""The use case learn."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Store
from reqgraph.progress import Progress, silent
from reqgraph.project.files import write_whole
from reqgraph.project.teaching.asking import PERSON, Ask, Question, Run
from reqgraph.services.learn.lessons import LEARNERS, read_lesson
from reqgraph.services.learn.loop import Labeller, Stop, loop, pick
from reqgraph.services.learn.rounds import Round, draw_rounds, read_rounds
from reqgraph.services.llm.client import Client, Usage, open_client
from reqgraph.services.service import Learning, Options

BUDGET, BATCHES = 1_000, (400, 200)  # the batches are the paper's
PERSON_BUDGET, PERSON_BATCHES = 100, (20, 10)


class Learnt(NamedTuple):
    """`validation` counts its pairs. Only a dry run has `questions` and a model's `requests`."""

    rounds: list[Round]
    stopped: Stop | None = None
    validation: int = 0
    usage: Usage | None = None
    questions: tuple[Question, ...] = ()
    requests: tuple[dict[str, Any], ...] = ()


def learn(
    store: Store,
    folder: Path,
    user: Callable[[], str],
    labeller: Ask | Literal["llm"] | None = None,
    *,
    service: str = "depend",
    method: str = "rank",
    budget: int | None = None,
    rounds: int | None = None,
    collect: bool = False,
    dry_run: bool = False,
    plot: str | Path | None = None,
    base: str | None = None,
    epochs: int | None = None,
    progress: Progress = silent,
) -> Learnt:
    """`collect` asks a person one batch with no round, to get the labels that rounds need."""
    if (service, method) not in LEARNERS:
        raise ReqgraphError(
            f"{service} cannot learn by {method}. depend has rank and bert; refine has rank."
        )
    if any(number is not None and number < 1 for number in (budget, rounds, epochs)):
        raise ReqgraphError("--budget, --rounds and --epochs are 1 or more.")
    if method != "bert" and (base or epochs):
        raise ReqgraphError("--base and --epochs are for --method bert.")
    if plot and (Path(plot).suffix.lower() != ".svg" or not Path(plot).parent.is_dir()):
        raise ReqgraphError(f"{plot}: the name must end in .svg, in a folder that exists.")
    if not (callable(labeller) or labeller in ("llm", None)):
        raise ReqgraphError('The labeller is "llm", or a function that asks a person.')
    if collect and not (callable(labeller) and method == "rank"):
        raise ReqgraphError("--collect asks a person about the pairs of --method rank.")
    history = partial(read_rounds, service=service, method=method)
    learnt = Learnt(store.read(history))
    if labeller:
        budget = budget or (
            PERSON_BATCHES[0] if collect else PERSON_BUDGET if callable(labeller) else BUDGET
        )
        who = (
            labeller
            if callable(labeller)
            else open_client(folder, max_calls=budget, dry_run=dry_run)
        )
        name = who.model if isinstance(who, Client) else PERSON
        options = Options(folder=folder, learning=Learning(base=base, epochs=epochs))
        lesson = store.read(
            lambda g: read_lesson(g, service, method, name, options, progress, judged=not collect)
        )
        run = Run(store, lesson, service, method, name, dry_run)
        if isinstance(who, Client):
            asked = Labeller(partial(run.ask_model, who, progress), BATCHES, False)
        else:
            asked = Labeller(partial(run.ask_person, who, user()), PERSON_BATCHES, True)
        if collect:
            closed = {*lesson.closed, *lesson.known.people}
            asked.ask(pick(lesson.learner(lesson.known), closed, budget))
        else:
            start = lesson.learner, lesson.known, lesson.validation, lesson.closed
            stopped = loop(*start, asked, run.record, budget, rounds)
            learnt = Learnt(run.rounds, stopped, len(lesson.validation))
        if dry_run:
            learnt = learnt._replace(stopped=None, questions=run.questions)
        if isinstance(who, Client):
            learnt = learnt._replace(usage=who.usage, requests=tuple(who.unsent))
    if plot:
        if not (recorded := store.read(history)):
            raise ReqgraphError("There are no rounds to plot yet. Run `reqgraph learn`.")
        write_whole(Path(plot), draw_rounds(recorded).encode())
    return learnt
