"""New features, synonyms and services, from the best phrases."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import orjson

from reqgraph.ontology.batch import Node
from reqgraph.ontology.changes import Change, Proposal, fold
from reqgraph.ontology.domain import Domain
from reqgraph.services.features.alignment import above
from reqgraph.services.features.phrases import WORDS, Key, Phrase, key_of
from reqgraph.services.text.vectors import Array

PROPOSER = "features"
# These were chosen by reading the queues of the demo and of five public sets.
LEAST, LEAST_SYNONYM = 0.5, 0.4
NEAR = 0.55  # cosine from which a name belongs to the same service as another
SAME = 0.7  # cosine of two names from which they are taken for one thing
POOL = 300
GROUNDS = 20


def propose_terms(
    phrases: Mapping[Key, Phrase],
    domain: Domain,
    past: Collection[Change],
    items: Mapping[str, Node],
    features: Mapping[str, Sequence[str]],
    areas: Mapping[str, str],
    encode: Callable[[Sequence[str]], Array],
    most: int,
) -> list[Proposal]:
    """`past` are the changes that are decided, or that others proposed. `features` and `areas`
    are those of each requirement, by URI."""
    owners = {n: term for term in domain.terms.values() for n in (term.name, *term.synonyms)}
    known = {key_of(name): term.name for name, term in owners.items()}
    closed = [c.name or c.term for c in past if c.kind in ("addFeature", "addSynonym", "retire")]
    shut = {key_of(name) for name in closed}
    closed = [name for name in closed if not domain.called(name)]
    fresh = (p for key, p in phrases.items() if key not in known and key not in shut)
    pool = sorted(fresh, key=lambda phrase: (-phrase.score, phrase.name))[:POOL]
    if not pool:
        return []
    names = [*(phrase.name for phrase in pool), *closed, *owners]
    vectors = encode([name.lower().removesuffix(" management") for name in names])
    first_known = len(pool) + len(closed)
    taken = list(range(len(pool), first_known))
    synonyms: list[Proposal] = []
    new: list[tuple[Phrase, str]] = []
    for at, phrase in enumerate(pool):
        key, cosines = key_of(phrase.name), vectors @ vectors[at]
        if len(synonyms) + len(new) == most:
            break
        if any(_variant(phrase.name, names[other], cosines[other]) for other in taken):
            continue
        best = first_known + int(cosines[first_known:].argmax()) if owners else at
        term, like = owners.get(names[best]), key_of(names[best])
        if term and term.kind != "Service" and _variant(phrase.name, names[best], cosines[best]):
            # One requirement's wording is no second name, but a customer's is.
            spoken = len(phrase.basis) > 1 or items[min(phrase.basis)].kind == "Review"
            if not like < key:
                if spoken and phrase.score >= LEAST_SYNONYM and not key < like:
                    change = Change("addSynonym", term.name, phrase.name)
                    synonyms.append(
                        _proposal(change, phrase, items, f' It is like "{names[best]}".')
                    )
                continue
        if phrase.score >= LEAST:
            taken.append(at)
            new.append((phrase, term.name if term and cosines[best] >= NEAR else ""))
    return [*_placed(new, known, domain, past, items, features, areas), *synonyms]


def areas_of(requirements: Sequence[Node], sections: Mapping[str, str]) -> dict[str, str]:
    """A requirement's area column or else its section's title, if that could name a service."""
    found, headings = {}, WORDS["areas"].split()
    for node in requirements:
        columns = orjson.loads(node.text("columns") or "{}")
        stated = (value for heading, value in columns.items() if heading.lower() in headings)
        name = next(stated, sections.get(node.uri, "")).lstrip("0123456789. ")
        if 0 < len(name.split()) <= 4 and not re.search(WORDS["no_area"], name):
            found[node.uri] = name
    return found


def _variant(name: str, other: str, cosine: float) -> bool:
    ours, theirs = key_of(name), key_of(other)
    if ours <= theirs or theirs <= ours:
        return ours == theirs or min(len(ours), len(theirs)) > 1
    misspelt = len(name) == len(other) > 8 and sum(map(str.__ne__, name, other)) == 1
    one_topic = key_of(name.split()[0]) == key_of(other.split()[0])
    return misspelt or cosine >= SAME - 0.05 * one_topic


def _placed(
    new: Sequence[tuple[Phrase, str]],
    known: Mapping[Key, str],
    domain: Domain,
    past: Collection[Change],
    items: Mapping[str, Node],
    features: Mapping[str, Sequence[str]],
    areas: Mapping[str, str],
) -> Iterator[Proposal]:
    """Each under a term that its name contains, or else where most of its requirements are,
    or else in the service of the term that comes with it as the nearest."""
    names = {**{key_of(phrase.name): phrase.name for phrase, _ in new}, **known}
    refused = {fold(change.term) for change in past if change.kind == "addService"}
    parents, groups = {}, defaultdict(list)
    for phrase, nearest in new:
        key, head = key_of(phrase.name), key_of(phrase.name.split()[-1])
        wider = [
            other for other in names if other and other < key and (head <= other or other in known)
        ]
        own = [uri for uri in phrase.basis if items[uri].kind != "Review"]
        homes = Counter(
            home
            for uri in own
            for home in {top for f in features.get(uri, ()) for top in above(domain, f)[-1:]}
        )
        area = _most(Counter(areas[uri] for uri in own if uri in areas), len(own))
        if wider:
            parents[phrase.name] = names[max(wider, key=lambda other: (head <= other, len(other)))]
        elif area and key_of(area) in known:
            parents[phrase.name] = known[key_of(area)]
        elif home := _most(homes, len(own)):
            parents[phrase.name] = domain.terms[home].name
        elif tops := nearest and above(domain, domain.called(nearest)[0])[-1:]:
            parents[phrase.name] = domain.terms[tops[0]].name
        elif area and fold(area) not in refused and key_of(area) not in names:
            groups[area].append(phrase)
    for area, group in groups.items():
        if len(group) > 1:
            parents |= {phrase.name: area for phrase in group}
            basis = tuple(uri for uri, name in areas.items() if name == area)[:GROUNDS]
            reason = f"It heads the requirements of {', '.join(p.name for p in group)}."
            yield Proposal(Change("addService", area), PROPOSER, reason, basis, "", group[0].score)
    for phrase, _ in sorted(new, key=lambda pair: len(key_of(pair[0].name))):  # parents first
        change = Change("addFeature", phrase.name, target=parents.get(phrase.name, ""))
        yield _proposal(change, phrase, items)


def _most(counts: Counter[str], total: int) -> str:
    """The one that over two thirds have, unless another is as common."""
    (name, best), (_, second) = [*counts.most_common(2), ("", 0), ("", 0)][:2]
    return name if best > max(total * 2 / 3, second) else ""


def _proposal(
    change: Change, phrase: Phrase, items: Mapping[str, Node], more: str = ""
) -> Proposal:
    kinds = Counter("review" if items[u].kind == "Review" else "requirement" for u in phrase.basis)
    counted = " and ".join(f"{n:,} {kind}{'s' * (n > 1)}" for kind, n in kinds.items())
    thing = phrase.name.removesuffix(" management")
    how = "named in" if thing == phrase.name else "acted on in"
    reason = f'"{thing}" is {how} {counted}.{more}'
    return Proposal(change, PROPOSER, reason, tuple(phrase.basis)[:GROUNDS], "", phrase.score)
