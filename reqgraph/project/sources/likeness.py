"""Which items of two versions are rewordings of each other, when no key says so."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from rapidfuzz.distance import Indel

from reqgraph.ontology.batch import Node

# Shares of words in common. One changed word in "The customer shall freeze a card" passes; two
# texts that have only "The system shall" or the frame of a user story in common do not.
ALL_WORDS = 0.6
TELLING_WORDS = 0.5
LETTERS = 0.9  # for a typing fix in a title of a word or two
CANDIDATES = 40
FRAME = re.compile("an?|able|and|as|be|can|i[nst]?|must|of|shall|should|so|system|th(at|e)|to|want")


def rewordings(
    old: Sequence[Node], new: Sequence[Node], everything: Collection[Node]
) -> Iterator[tuple[Node, Node]]:
    """Pairs of an old and a new item, the closest first. Each is in at most one."""
    if not old or not new:
        return
    counts = Counter(word for node in everything for word in set(_words(node)))
    frame = {w for w, n in counts.items() if n > max(3, len(everything) / 2) or FRAME.fullmatch(w)}
    before = [_words(node) for node in old]
    index: dict[object, list[int]] = defaultdict(list)
    for at, (node, words) in enumerate(zip(old, before, strict=True)):
        for term in {*words, node.properties.get("row")}:
            index[term].append(at)
    scored = []
    for now, node in enumerate(new):
        words, row = _words(node), node.properties.get("row")
        telling = [word for word in words if word not in frame]
        rarest = sorted(index.keys() & set(words), key=lambda word: (len(index[word]), str(word)))
        for at in {at for term in (*rarest[:3], row) for at in index.get(term, [])[:CANDIDATES]}:
            score = Indel.normalized_similarity(before[at], words)
            if score >= ALL_WORDS:
                theirs = [word for word in before[at] if word not in frame]
                alike = Indel.normalized_similarity(theirs, telling) >= TELLING_WORDS
            else:
                texts = " ".join(before[at]), " ".join(words)
                alike = len(words) < 5 and Indel.normalized_similarity(*texts) >= LETTERS
            if alike and old[at].kind == node.kind:
                scored.append((-score, old[at].id != node.id, abs(at - now), at, now))
    paired_old, paired_new = set(), set()
    for *_, at, now in sorted(scored):
        if at not in paired_old and now not in paired_new:
            paired_old.add(at)
            paired_new.add(now)
            yield old[at], new[now]


def _words(node: Node) -> list[str]:
    return re.findall(r"\w+", f"{node.text('title')} {node.text('text')}".casefold())[:1_000]
