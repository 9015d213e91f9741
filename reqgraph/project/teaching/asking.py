"""Asking a person or a model about pairs, and storing the answers and the rounds."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal, NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import Action, decide
from reqgraph.kg.editor import Editor, edit
from reqgraph.kg.links import new_link
from reqgraph.kg.store import Store, ends_of
from reqgraph.ontology.batch import Node, wording
from reqgraph.progress import Progress
from reqgraph.project.evolving import VERSION
from reqgraph.services.learn.lessons import Lesson
from reqgraph.services.learn.loop import Outcome
from reqgraph.services.learn.rounds import Round, read_rounds
from reqgraph.services.llm.client import Client
from reqgraph.services.llm.labelling import label_pairs
from reqgraph.services.ranking.labels import Pair
from reqgraph.services.ranking.model_labels import RELATIONS, ROUND, label_node

PERSON = "person"


class Question(NamedTuple):
    """Whether `source` has the `relation` to `target`: question `number` of a round's `total`."""

    source: str
    source_text: str
    relation: str
    target: str
    target_text: str
    score: float
    number: int
    total: int


Reply = bool | None | Literal["undo", "quit"]
Ask = Callable[[Question], Reply]


class Run:
    """Each write is a short transaction of its own, so others can work while labels are fetched."""

    def __init__(
        self, store: Store, lesson: Lesson, service: str, method: str, labeller: str, dry_run: bool
    ) -> None:
        self._store, self._lesson, self._dry_run = store, lesson, dry_run
        self._service, self._method, self._labeller = service, method, labeller
        self._relation = RELATIONS[service]
        self.rounds: list[Round] = []
        self.questions: tuple[Question, ...] = ()

    def ask_model(
        self, client: Client, progress: Progress, batch: Mapping[Pair, float]
    ) -> dict[Pair, bool | None]:
        texts = [(q.source_text, q.target_text) for q in self._pose(batch)]
        answers = label_pairs(client, texts, self._relation, progress)
        return {} if self._dry_run else dict(zip(batch, answers, strict=True))

    def ask_person(self, ask: Ask, by: str, batch: Mapping[Pair, float]) -> dict[Pair, bool | None]:
        pairs, questions = [*batch], self._pose(batch)
        replies: dict[Pair, bool | None] = {}
        decided: dict[Pair, str | None] = {}
        while not self._dry_run and len(replies) < len(pairs):
            pair, reply = pairs[len(replies)], ask(questions[len(replies)])
            if reply == "quit":
                break
            if reply == "undo":
                if replies and (link := decided.pop(replies.popitem()[0], None)):
                    edit(self._store, partial(_undo, link, by))
            elif isinstance(reply, str):
                raise ReqgraphError(f'{reply!r} is none of True, False, None, "undo" and "quit".')
            else:
                if reply is not None:
                    action: Action = "approved" if reply else "rejected"
                    decided[pair] = edit(
                        self._store, partial(self._decide, pair, batch[pair], action, by)
                    )
                replies[pair] = bool(reply) if decided.get(pair) else None
        return replies

    def record(self, outcome: Outcome) -> None:
        if not self._dry_run and (done := edit(self._store, partial(self._put_round, outcome))):
            self.rounds.append(done)

    def _ends(self, pair: Pair) -> tuple[Node, Node]:
        return self._lesson.nodes[pair[0]], self._lesson.nodes[pair[1]]

    def _pose(self, batch: Mapping[Pair, float]) -> tuple[Question, ...]:
        self.questions = tuple(
            Question(
                a.id, wording(a), self._relation, b.id, wording(b), round(score, 3), at, len(batch)
            )
            for at, ((a, b), score) in enumerate(
                zip(map(self._ends, batch), batch.values(), strict=True), 1
            )
        )
        return self.questions

    def _decide(
        self, pair: Pair, score: float, action: Action, by: str, editor: Editor
    ) -> str | None:
        """The link's id, or None if a text has changed or somebody has decided meanwhile."""
        kinds = editor.schema.below(self._relation)
        links = editor.graph.links(touching=pair[:1], relations=kinds)
        stored = [link for link in links if (link.source, link.target) == pair]
        # Stored as a proposal, since a link that a person gave unasked teaches more than one pair.
        link = new_link(editor.schema, pair[0], self._relation, pair[1])._replace(
            service=self._service,
            method=self._method,
            score=round(score, 3),
            evidence="`reqgraph learn` asked",
        )
        now = ends_of(editor.graph, [link])
        if any(k.status != "proposed" for k in stored) or any(
            now[n.uri].retired or now[n.uri].digest != n.digest for n in self._ends(pair)
        ):
            return None
        link = stored[0] if stored else link
        decide(editor, [link], action, by, "")
        return link.id

    def _put_round(self, outcome: Outcome, editor: Editor) -> Round | None:
        graph, (f1, auc, _) = editor.graph, outcome.figures
        earlier = read_rounds(graph, self._service, self._method)
        changes = len(graph.nodes(kinds=[VERSION], brief=True)) - sum(r.changes for r in earlier)
        last = next((r for r in reversed(earlier) if r.adopted), None)
        if not outcome.asked and self._lesson.drawn:
            editor.put_nodes([self._lesson.drawn])
            last = None  # it was measured on other pairs
        if last and not outcome.asked and (last.f1, last.auc, 0) == (f1, auc, changes):
            return None
        number, spent = len(graph.nodes(kinds=[ROUND], brief=True)), len(outcome.answers)
        gain = round((f1 - last.f1) / (spent + changes), 6) if last and spent + changes else None
        who = self._service, self._method, self._labeller * bool(spent), editor.now
        done = Round(number, *who, outcome.asked, spent, changes, f1, auc, gain, outcome.adopted)
        labels = [
            label_node(self._service, *self._ends(pair), answer, self._labeller, number)
            for pair, answer in outcome.answers.items()
            if self._labeller != PERSON
        ]
        editor.put_nodes([done.node(), *labels])
        return done


def _undo(link_id: str, by: str, editor: Editor) -> None:
    decide(editor, editor.stored_links([link_id]).values(), "undone", by, "")
