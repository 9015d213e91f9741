"""Relations carried up from requirements to their features, and down again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from reqgraph.kg.links import FACTS, Link
from reqgraph.ontology.batch import Claim, Node
from reqgraph.ontology.changes import Change, Proposal
from reqgraph.ontology.domain import Domain
from reqgraph.services.depend.likeness import Likeness
from reqgraph.services.depend.related import Members, related_cues, relations_of
from reqgraph.services.features.alignment import above
from reqgraph.services.features.terms import GROUNDS, PROPOSER

MUTUAL = ("conflictsWith", "complements")
AGREEING = 2  # links, and three times as many as lead the other way
CLOSEST = 2
CHANCE = 0.3  # that two features' conflict or fit holds for their closest requirements


def propose_relations(
    links: Sequence[Link],
    features: Mapping[str, Sequence[str]],
    domain: Domain,
    items: Mapping[str, Node],
) -> Iterator[Proposal]:
    """The best supported first. `features` are those of each requirement, by URI."""
    kinds = {*domain.schema.below("dependsOn"), *MUTUAL}
    support = defaultdict(list)
    for link in links:
        if link.status in FACTS and link.relation in kinds:
            ours, theirs = (set(features.get(end, ())) for end in (link.source, link.target))
            for ends in product(ours - theirs, theirs - ours):
                source, target = sorted(ends) if link.relation in MUTUAL else ends
                support[source, link.relation, target].append(link)
    related = {frozenset((source, target)) for source, _, target in domain.links}
    for (source, relation, target), agreeing in sorted(
        support.items(), key=lambda item: (-len(item[1]), item[0])
    ):
        count, against = len(agreeing), len(support.get((target, relation, source), ()))
        kin = source in above(domain, target) or target in above(domain, source)
        if count >= max(AGREEING, 3 * against) and not kin and {source, target} not in related:
            said = (f"{items[k.source].id} {relation} {items[k.target].id}" for k in agreeing[:3])
            reason = f"{count:,} links between their requirements say so: {', '.join(said)}."
            basis = tuple(dict.fromkeys(end for k in agreeing for end in (k.source, k.target)))
            names = [domain.terms[end].name for end in (source, target)]
            term, other = sorted(names, key=str.casefold) if relation in MUTUAL else names
            change = Change("addRelation", term, relation=relation, target=other)
            score = count / (count + against + 2)
            yield Proposal(change, PROPOSER, reason, basis[:GROUNDS], "", score)


def mutual_links(
    nodes: Sequence[Node],
    members: Members,
    domain: Domain,
    links: Sequence[Link],
    likeness: Likeness,
) -> Iterator[Claim]:
    """Not for a pair that people have linked, or that `conflict` has better evidence on."""
    settled = {
        frozenset((link.source, link.target))
        for link in links
        if link.status in FACTS or (link.relation in MUTUAL and link.service == "conflict")
    }
    for related in (found for kind in MUTUAL for found in relations_of(domain, kind)):
        for cue in islice(related_cues([related], members, likeness), CLOSEST):
            source, target = nodes[cue.source].uri, nodes[cue.target].uri
            if {source, target} not in settled:
                score = round(CHANCE * cue.strength, 2)
                yield Claim(source, cue.relation, target, cue.evidence, score)
