"""Requirements that a model reads in reviews, each tied to the review's own words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reqgraph.ontology.batch import Node, wording
from reqgraph.progress import Progress
from reqgraph.services.llm.client import Client
from reqgraph.services.llm.prompts import prompt

LONGEST = 400  # characters of a requirement
QUOTE = 200  # characters that are kept, as of a mined candidate's quote
SHORTEST = 6  # letters of a quote; fewer, such as "app", are in any review


class Finding(NamedTuple):
    review: Node
    text: str
    quote: str
    intent: str


def extract(
    client: Client, reviews: Sequence[Node], progress: Progress
) -> tuple[list[Finding], int]:
    """Also counts the items dropped. A call has one review, so that none can speak for another."""
    answers = client.ask(prompt("extract"), [{"review": wording(n)} for n in reviews], progress)
    items = [
        Finding(
            review,
            " ".join(item["requirement"].split()),
            quoted(item["quote"], wording(review)),
            item["intent"],
        )
        for review, answer in zip(reviews, answers, strict=True)
        for item in answer or ()
    ]
    found = [item for item in items if item.quote and 0 < len(item.text) <= LONGEST]
    return found, len(items) - len(found)


def quoted(quote: str, text: str) -> str:
    """The text's own spelling of the quote, if it has it. Models tidy case and punctuation."""
    words = re.findall(r"\w+", quote)
    found = sum(map(len, words)) >= SHORTEST and re.search(r"\W+".join(words), text, re.I)
    return " ".join(found[0].split())[:QUOTE] if found else ""
