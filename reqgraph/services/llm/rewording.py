"""A model's EARS wording of a requirement, with what the rules find wrong in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reqgraph.ontology.batch import Node
from reqgraph.progress import Progress
from reqgraph.services.llm.client import Client
from reqgraph.services.llm.prompts import prompt
from reqgraph.services.statement import ears
from reqgraph.services.statement.quantities import quantities

NEGATION = re.compile(r"(?i)\b(?:not|no|never|none|nor|neither|cannot|without|unless)\b|n['’]t\b")
STOP = re.compile(r"[.!?]\s+[A-Z]")
DIGITS = re.compile(r"\d+(?:[.,]\d+)*")


class Rewording(NamedTuple):
    id: str
    text: str
    suggestion: str | None
    conforms: bool | None
    warnings: list[str]


def reword(client: Client, requirements: Sequence[Node], progress: Progress) -> list[Rewording]:
    texts = [node.text("text") or node.text("title") for node in requirements]
    answers = client.ask(prompt("reword"), [{"requirement": text} for text in texts], progress)
    found = []
    for node, text, answer in zip(requirements, texts, answers, strict=True):
        if not answer or not (new := " ".join(answer[0]["requirement"].split())):
            found.append(Rewording(node.id, text, None, None, []))
            continue
        form = ears(new)
        warnings = [f"is not EARS: {form.why}"] * (not form.conforms) + drift(text, new)
        if len(STOP.findall(new)) > len(STOP.findall(text)):  # `ears` reads only one
            warnings.append("adds a sentence")
        found.append(Rewording(node.id, text, new, form.conforms, warnings))
    return found


def drift(old: str, new: str) -> list[str]:
    """The numbers and negations that one text has and the other lacks."""
    (before, denied), (after, denies) = _facts(old), _facts(new)
    return (
        [f'loses "{words}"' for number, words in before.items() if number not in after]
        + [f'adds "{words}"' for number, words in after.items() if number not in before]
        + [f"{'loses' if denies < denied else 'adds'} a negation"] * (denies != denied)
    )


def _facts(text: str) -> tuple[dict[object, str], int]:
    """Numbers go by value and bound, so "no more than five seconds" is "at most 5 s"."""
    numbers: dict[object, str] = {}
    for quantity in quantities(text):
        numbers[quantity[1:]] = quantity.words
        text = text.replace(quantity.words, " ", 1)
    numbers.update((digits, digits) for digits in DIGITS.findall(text))
    return numbers, len(NEGATION.findall(text))
