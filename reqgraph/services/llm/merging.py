"""Extracted requirements as candidates, with like ones merged and known ones left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import orjson

from reqgraph.ontology.batch import Batch, Claim, Node, wording
from reqgraph.services.llm.extracting import Finding, quoted
from reqgraph.services.llm.rewording import drift
from reqgraph.services.reviews.demand import Timeline
from reqgraph.services.reviews.mining import candidate, new_key
from reqgraph.services.reviews.needs import QUOTES, SAME, Need
from reqgraph.services.text.encoder import Encoder

PART = "llm"
OPENING = re.compile(r"(?i)^the \w+ shall ")  # which would make any two requirements look alike


class Known(NamedTuple):
    """`candidates` has the retired ones too, and `decided` the keys of those decided on."""

    reviews: Sequence[Node]
    requirements: Sequence[Node]
    candidates: Sequence[Node]
    decided: Collection[str]


def merge(found: Sequence[Finding], known: Known, encoder: Encoder) -> tuple[Batch, Counter[str]]:
    """The candidates to store, and how many findings were `new`, `merged` or `known`."""
    live = [node for node in known.candidates if node.id in known.decided or not node.retired]
    own = {n.id: n for n in live if n.part == PART and n.id not in known.decided}
    quotes: dict[str, list[str]] = defaultdict(list)  # by review, of mined and decided candidates
    for node in live:
        for uri in orjson.loads(node.text("members") or "{}") if node.id not in own else ():
            quotes[uri] += orjson.loads(node.text("quotes") or "[]")
    rows = [*live, *known.requirements]
    texts = [*map(wording, rows), *(item.text for item in found)]
    vectors = encoder.vectors([OPENING.sub("", text) for text in texts] if found else [])
    keys = {at: node.id for at, node in enumerate(live) if node.id in own}
    leading = np.arange(len(texts)) < len(rows)
    used = {node.id for node in known.candidates}
    groups: dict[str, list[Finding]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for at, item in enumerate(found, len(rows)):
        closeness = vectors @ vectors[at] * leading
        near = sorted(np.flatnonzero(closeness >= SAME).tolist(), key=lambda n: -closeness[n])
        like = next((n for n in near if not drift(texts[n], item.text)), None)
        # By its words in the review a need is known however another model puts it.
        said = any(quoted(item.quote, q) or quoted(q, item.quote) for q in quotes[item.review.uri])
        if like is not None and like in keys:
            outcome, key = "merged", keys[like]
        elif like is not None or said:
            counts["known"] += 1
            continue
        else:
            outcome, key = "new", new_key(f"{PART} {item.text}", used)
            keys[at], leading[at] = key, True
        again = key in own and item.review.uri in orjson.loads(own[key].text("members"))
        counts["known" if again else outcome] += 1
        groups[key].append(item)
    return _batch(groups, own, known.reviews), counts


def _batch(
    groups: dict[str, list[Finding]], own: dict[str, Node], reviews: Sequence[Node]
) -> Batch:
    """A pending candidate keeps its wording, and those of its reviews that have not changed."""
    batch, timeline = Batch(), Timeline(reviews)
    places = {review.uri: at for at, review in enumerate(reviews)}
    for key, items in groups.items():
        text, intent, quotes, members = items[0].text, items[0].intent, [], {}
        if old := own.get(key):
            text, intent = old.text("text"), old.text("kind")
            quotes, members = orjson.loads(old.text("quotes")), orjson.loads(old.text("members"))
        members |= {item.review.uri: item.review.digest for item in items}
        asking = {
            places[uri]: (0.0, "")
            for uri, digest in members.items()
            if uri in places and reviews[places[uri]].digest == digest
        }
        quotes = list(dict.fromkeys([*quotes, *(item.quote for item in items)]))[:QUOTES]
        need = Need(text, intent, asking, quotes, [], np.empty(0), True)
        batch.nodes.append(node := candidate(key, need, reviews, timeline)._replace(part=PART))
        batch.links += [
            Claim(node.uri, "derivedFrom", uri, f'the review says "{quote}"')
            for uri, quote in {item.review.uri: item.quote for item in items}.items()
        ]
    return batch
