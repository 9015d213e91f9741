"""Applying the rules. Only declared and approved links count, unless a rule says it guesses."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from textwrap import shorten

import orjson

from reqgraph.kg.coverage import Means, coverage
from reqgraph.kg.links import FACTS, Link, new_link
from reqgraph.kg.store import Graph, ends_of, requirements_of, schema_of
from reqgraph.ontology.batch import MADE_KEY, Node, digest, file_order
from reqgraph.progress import silent
from reqgraph.services.check.findings import RULES, Finding, Known, Level, RuleName
from reqgraph.services.check.names import fresh_key, locations
from reqgraph.services.check.places import Place, Places
from reqgraph.services.service import CONFLICT, Options

SHOWN = 8  # keys of a cycle
# A project that has seen an item leave says so; a fresh one has never heard of it.
NAME_IN_FAULT = re.compile(r"^nothing is called | (has left|fits \d+ nodes\.|was merged or) .*")


class Inspection:
    """`findings` come rule by rule. `notes` say what a rule could not see, and `partial` has the
    rules whose silence proves nothing."""

    def __init__(
        self, graph: Graph, levels: Mapping[RuleName, Level], skip_states: Collection[str]
    ) -> None:
        self._graph, self._schema, self._levels = graph, schema_of(graph), levels
        self._places, self._files = Places(graph), locations(graph)
        states, everything = set(map(_fold, skip_states)) - {""}, requirements_of(graph)
        self.requirements = [n for n in everything if _fold(n.text("state")) not in states]
        self._checked = {node.uri: node for node in self.requirements}
        self._skipped = {node.uri for node in everything} - self._checked.keys()
        self.notes: list[str] = []
        self.partial: set[str] = set()
        if self._skipped:
            self.notes.append(f"Not checked, for a state in skip_states: {len(self._skipped):,}")
        if not everything:
            self.notes.append("The project has no requirements. Add some with `reqgraph import`.")
        self.findings = [found for rule in levels for found in getattr(self, f"_{rule}")()]

    def _untraced(self) -> Iterator[Finding]:
        return self._uncovered("untraced", "implementedBy", "code")

    def _untested(self) -> Iterator[Finding]:
        return self._uncovered("untested", "verifiedBy", "test")

    def _uncovered(self, rule: RuleName, means: Means, what: str) -> Iterator[Finding]:
        graph, covered = self._graph, coverage(self._graph, means)
        kinds = self._schema.relations[means].kinds[1]
        if self.requirements and not covered.direct and not graph.nodes(kinds=kinds, brief=True):
            self.notes.append(
                f'No {what} is imported. Import some, or set {rule} = "off" under [check].'
            )
        proposals = graph.links(relations=self._schema.below(means), statuses=["proposed"])
        waiting = Counter(link.source for link in proposals)
        for node in self.requirements:
            if not covered.covers(node.uri):
                hint = f" Proposals that wait: {waiting[node.uri]}." * (node.uri in waiting)
                yield self._finding(rule, [node], f"{_called(node)} has no {what}.{hint}")

    def _suspect(self) -> Iterator[Finding]:
        graph = self._graph
        if not graph.nodes(kinds=["Version"], brief=True):
            declared = graph.links(
                relations=self._schema.below("traceRelation"), statuses=["declared"]
            )
            if stated := sum(any(link.stated_in.values()) for link in declared):
                self.notes.append(
                    f"Declared links ({stated:,}) cannot be suspect yet, since the project has "
                    "seen one version of each file. Approved links can."
                )
        for link, ends in self._with_ends(graph.links(suspect=True)):
            by_uri = {node.uri: node for node in ends}
            then = zip(
                (link.source, link.target),
                (link.basis or link.stated_basis).split("/"),
                strict=False,
            )
            changed = [by_uri[uri] for uri, old in then if by_uri[uri].digest != old] or ends
            since = f"{link.decided_by} approved it" if link.verdict else "it was declared"
            message = (
                f"{ends[0].id} {link.relation} {ends[1].id} is suspect: "
                f"{' and '.join(node.id for node in changed)} changed since {since}."
            )
            yield self._finding("suspect", ends, message, link.relation, link, at=changed[0])

    def _dangling(self) -> Iterator[Finding]:
        for source in self._graph.nodes(kinds=["Source"]):
            for where, why in orjson.loads(source.text("dangling") or "[]"):
                name = NAME_IN_FAULT.sub("", why)
                known = Known("dangling", f"{self._files[source.id]}: {name}")
                place = self._places.stated(source.id, where)
                yield self._made("dangling", name, None, f"No link is made: {why}.", place, known)

    def _cycle(self) -> Iterator[Finding]:
        import networkx as nx

        below = self._schema.below
        # Two things may well trigger or call each other.
        needs = {*below("dependsOn")} - {*below("triggers"), *below("calls")}
        parts = [*below("refines"), *below("isPartOf"), *below("isSubFeatureOf")]
        for family, relations in (("prerequisites", needs), ("parts or refinements", parts)):
            links = self._graph.links(relations=relations, statuses=FACTS)
            pairs = [(k.source, k.target) for k in links if self._open(k)]
            starts, targets = {a for a, _ in pairs}, {b for _, b in pairs}
            edges = nx.DiGraph([(a, b) for a, b in pairs if a in targets and b in starts])
            groups = [g for g in nx.strongly_connected_components(edges) if len(g) > 1]
            nodes = {n.uri: n for n in self._graph.nodes(uris=[u for g in groups for u in g])}
            ordered = [sorted((nodes[uri] for uri in group), key=file_order) for group in groups]
            for group in sorted(ordered, key=lambda group: file_order(group[0])):
                first = group[0].uri
                second = next(node.uri for node in group if edges.has_edge(first, node.uri))
                keys = [nodes[uri].id for uri in (first, *nx.shortest_path(edges, second, first))]
                others = len(group) - len(keys) + 1
                keys[SHOWN:-1] = ["…"] * (len(keys) > SHOWN + 1)
                more = f", and {others:,} more in cycles with it" * bool(others)
                message = f"A cycle of {family}: {' → '.join(keys)}{more}."
                yield self._finding("cycle", group, message, family)

    def _conflict(self) -> Iterator[Finding]:
        links = self._graph.links(relations=self._schema.below("conflictsWith"), statuses=FACTS)
        for link, ends in self._between_requirements(links):
            message = f"{ends[0].id} conflicts with {ends[1].id}, as {link.status}."
            yield self._finding("conflict", ends, message, link=link)

    def _possible_conflict(self) -> Iterator[Finding]:
        graph, relations = self._graph, self._schema.below("conflictsWith")
        links = {link.id: link for link in graph.links(relations=relations)}
        if self._levels["possible_conflict"] == "error":  # a gate cannot rest on an old analysis
            for claim in CONFLICT.load("default")(graph, Options(), silent).links:
                if claim.relation in relations:
                    link = new_link(self._schema, claim.source, claim.relation, claim.target)
                    links.setdefault(link.id, link._replace(evidence=claim.evidence))
        elif not any(run.text("service") == CONFLICT.name for run in graph.nodes(kinds=["Run"])):
            self.partial.add("possible_conflict")
            self.notes.append(
                "No search for possible conflicts has stored a result. "
                "`reqgraph analyze --only conflict` makes one."
            )
        proposed = [link for link in links.values() if link.status == "proposed"]
        for link, ends in self._between_requirements(proposed):
            message = f"A guess: {ends[0].id} may conflict with {ends[1].id} ({link.evidence})."
            yield self._finding("possible_conflict", ends, message, link=link if link.run else None)

    def _wording(self) -> Iterator[Finding]:
        from reqgraph.services.statement import faults

        for node in self.requirements:
            for kind, words, _, hint in faults(node.text("text")):
                flag = f'{kind} "{" ".join(words.split())}"'
                message = f"A guess: {_called(node)} may have a fault, {flag}. {hint}"
                yield self._finding("wording", [node], message, flag.casefold())

    def _open(self, link: Link) -> bool:
        return link.source not in self._skipped and link.target not in self._skipped

    def _between_requirements(self, links: Iterable[Link]) -> list[tuple[Link, list[Node]]]:
        """That two features exclude each other is knowledge, and no fault."""
        return self._with_ends(k for k in links if {k.source, k.target} <= self._checked.keys())

    def _with_ends(self, links: Iterable[Link]) -> list[tuple[Link, list[Node]]]:
        links = list(filter(self._open, links))
        nodes, found = ends_of(self._graph, links, brief=False), []
        for link in links:
            ends = [nodes[link.source], nodes[link.target]]
            symmetric = self._schema.relations[link.relation].symmetric
            found.append((link, sorted(ends, key=file_order) if symmetric else ends))
        return sorted(found, key=lambda pair: (*map(file_order, pair[1]), pair[0].relation))

    def _finding(
        self,
        rule: RuleName,
        nodes: Sequence[Node],
        message: str,
        detail: str = "",
        link: Link | None = None,
        at: Node | None = None,
    ) -> Finding:
        names = [f"{self._files[n.source]}:{fresh_key(n)}".removeprefix(":") for n in nodes]
        digests = [node.digest for node in nodes]
        if link is None or self._schema.relations[link.relation].symmetric:
            names, digests = sorted(names), sorted(digests)
        about = ", ".join(names) + f" ({detail})" * bool(detail)
        known = Known(rule, about, digest(" ".join([*digests, detail])))
        at = at or nodes[0]
        return self._made(rule, at.id, at.uri, message, self._places.of(at), known, link)

    def _made(
        self,
        rule: RuleName,
        key: str,
        uri: str | None,
        message: str,
        place: Place,
        known: Known,
        link: Link | None = None,
    ) -> Finding:
        level, guess, (where, file, line) = self._levels[rule], RULES[rule].guess, place
        link_id = link.id if link else None
        return Finding(
            rule, level, key, uri, message, where, True, guess, link_id, file, line, known
        )


def _called(node: Node) -> str:
    """A key that was made from the text tells a reader nothing."""
    if not MADE_KEY.fullmatch(node.id):
        return node.id
    return f'{node.id} ("{shorten(node.text("text")[:200], 60, placeholder="…")}")'


def _fold(state: str) -> str:
    return re.sub(r"[\W_]", "", state.casefold())
