"""A model's second opinion on proposed links."""

from collections.abc import Sequence
from typing import NamedTuple

from reqgraph.kg.links import Link
from reqgraph.kg.store import Graph, ends_of, schema_of
from reqgraph.ontology.batch import Node, wording
from reqgraph.ontology.document import unpack
from reqgraph.progress import Progress
from reqgraph.services.llm.client import Client
from reqgraph.services.llm.prompts import meaning, prompt

OUTLINE = 3_000  # characters of a code unit's names and comments, which fit a 4k context


class Opinion(NamedTuple):
    """`answer` is yes, no or unsure, or None if the model gave none."""

    id: str
    source: str
    relation: str
    target: str
    answer: str | None = None
    reason: str | None = None


Case = tuple[Opinion, dict[str, object]]


def cases(graph: Graph, links: Sequence[Link]) -> list[Case]:
    """The score and evidence are withheld, so that the opinion is a second one."""
    ends, schema = ends_of(graph, links, brief=False), schema_of(graph)
    return [
        (
            Opinion(link.id, ends[link.source].id, link.relation, ends[link.target].id),
            {
                "subject": _shown(ends[link.source]),
                "object": _shown(ends[link.target]),
                "claim": meaning(schema, link.relation),
            },
        )
        for link in links
    ]


def opinions(client: Client, asked: Sequence[Case], progress: Progress) -> list[Opinion]:
    answers = client.ask(prompt("opinion"), [question for _, question in asked], progress)
    return [
        blank._replace(**answer[0]) if answer else blank
        for (blank, _), answer in zip(asked, answers, strict=True)
    ]


def _shown(node: Node) -> dict[str, str]:
    phrases = dict.fromkeys(entry.text for entry in unpack(node.text("document") or "[]"))
    values = {"kind": node.kind, "name": node.text("name"), "path": node.text("path")}
    values |= {"text": wording(node), "outline": "; ".join(phrases)[:OUTLINE]}
    return {name: value for name, value in values.items() if value}
