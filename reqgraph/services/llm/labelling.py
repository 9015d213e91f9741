"""A model's labels for pairs of requirements."""

from collections.abc import Sequence

from reqgraph.ontology.schema import read_schema
from reqgraph.progress import Progress, silent
from reqgraph.services.llm.client import Client
from reqgraph.services.llm.prompts import meaning, prompt


def label_pairs(
    client: Client, pairs: Sequence[tuple[str, str]], relation: str, progress: Progress = silent
) -> list[bool | None]:
    """Whether each first text has the relation to the second; None if unsure or unanswered."""
    schema = read_schema()
    name, inverse = schema.read_relation(relation)
    claim = meaning(schema, name)
    ends = [pair[::-1] if inverse else pair for pair in pairs]
    questions = [{"subject": first, "object": second, "claim": claim} for first, second in ends]
    return [
        {"yes": True, "no": False}.get(answer[0]["answer"]) if answer else None
        for answer in client.ask(prompt("label"), questions, progress)
    ]
