"""Changes to the domain ontology that a model reads from requirements."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reqgraph.ontology.batch import Node, wording
from reqgraph.ontology.changes import KINDS, Change, Proposal
from reqgraph.ontology.domain import Domain
from reqgraph.progress import Progress
from reqgraph.services.llm.client import Client
from reqgraph.services.llm.prompts import prompt
from reqgraph.services.text.encoder import Encoder

NEAREST = 10  # terms shown besides their parents, which leaves room in a 4k context
REASON = 300  # characters


def propose_changes(
    client: Client,
    requirements: Sequence[Node],
    domain: Domain,
    encoder: Encoder,
    progress: Progress,
) -> list[Proposal]:
    """New terms come first, since the other changes may name them."""
    questions = [
        {"requirement": wording(node), "ontology": part}
        for node, part in zip(requirements, _parts(requirements, domain, encoder), strict=True)
    ]
    answers = client.ask(prompt("ontology"), questions, progress)
    proposals = [
        Proposal(_change(item), client.model, item["reason"][:REASON], (node.uri,), node.uri)
        for node, answer in zip(requirements, answers, strict=True)
        for item in answer or ()
    ]
    return sorted(proposals, key=lambda proposal: list(KINDS).index(proposal.change.kind))


def _change(item: dict[str, str]) -> Change:
    """The queue drops the fields that the kind does not have."""
    other = "" if item["other"].casefold() == "none" else item["other"]
    return Change(item["kind"], item["term"], other, item["relation"], other)


def _parts(requirements: Sequence[Node], domain: Domain, encoder: Encoder) -> Iterator[list[str]]:
    """The statements about the terms that each one refers to or is nearest to."""
    uris, referred = sorted(domain.terms), defaultdict(set)
    among = frozenset(k for k in domain.links if k[0] in domain.terms)
    for source, _, target in domain.links - among:
        referred[source].add(target)
    nearest: list[Sequence[int]] = [range(len(uris))] * len(requirements)
    if len(uris) > NEAREST:
        terms = [domain.terms[uri] for uri in uris]
        names = encoder.vectors([", ".join((term.name, *term.synonyms)) for term in terms])
        texts = encoder.vectors([wording(node) for node in requirements])
        nearest = [(-names @ text).argsort(kind="stable")[:NEAREST].tolist() for text in texts]
    for node, places in zip(requirements, nearest, strict=True):
        shown = {uris[at] for at in places} | referred[node.uri]
        shown |= {parent for uri in shown for parent in domain.parents.get(uri, ())}
        links = frozenset(k for k in among if k[0] in shown and k[2] in shown)
        yield sorted(Domain({uri: domain.terms[uri] for uri in shown}, links).statements())
