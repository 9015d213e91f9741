"""Edits, imports, analyses, decisions and undos in any order, against a model of the docs."""

import shutil
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from itertools import permutations
from pathlib import Path

import pytest
from faults.small import SERVICES, records
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from reqgraph import Project, ReqgraphError
from reqgraph.kg.query import Request, sparql
from reqgraph.kg.query.copies import Copies

JOBS = {"A": "freeze a card", "B": "export a statement", "C": "repay a loan"}
CODE = ["FreezeCard", "ExportStatement", "RepayLoan"]
LINKS = [(a, "requires", b) for a, b in permutations("ABC", 2) if a < b]
LINKS += [("A", "implementedBy", CODE[0]), ("B", "implementedBy", CODE[1])]
FIXED = ("Y", "requires", "Z")  # so that no file is ever empty
FACTS = """SELECT ?a ?b { ?x rg:requires|rg:implementedBy ?y . ?x rg:id ?a . ?y rg:id ?b }"""

links, faces = st.sampled_from(LINKS), st.sampled_from([0, 1])


class Life(RuleBasedStateMachine):
    """Each step goes through a plain project or a resident one, and both must show its result."""

    def __init__(self, empty):
        super().__init__()
        empty()
        self.root, self.stack = Path(tempfile.mkdtemp()), ExitStack()
        self.stack.callback(shutil.rmtree, self.root)
        plain = Project(self.root / ".reqgraph", user="ann")
        self.faces = plain, self.stack.enter_context(plain.resident())
        self.rows = {key: f"The customer shall {job}." for key, job in JOBS.items()}
        self.rows |= {"Y": "Staff shall be trained.", "Z": "Doors shall lock."}
        self.listed = {FIXED}
        self.texts, self.live = dict.fromkeys(CODE, ""), set()
        self.stated = {}  # by link, its texts when a file first stated it
        self.verdicts, self.log = defaultdict(list), defaultdict(list)
        self.ids = {}
        (self.root / "src").mkdir()
        for name in CODE:
            (self.root / f"src/{name}.java").write_text(f"class {name} {{ void run() {{}} }}")
        plain.import_(self.root / "src")
        self.import_(0, False)

    def teardown(self):
        self.stack.close()

    def basis(self, link):
        return self.texts[link[0]], self.texts[link[2]]

    def is_live(self, link):
        return {link[0], link[2]} <= {*self.live, *CODE}

    @rule(key=st.sampled_from([*JOBS]), who=st.sampled_from(["customer", "clerk", None]))
    def edit_a_row(self, key, who):
        self.rows.pop(key, None)
        self.rows |= {key: f"The {who} shall {JOBS[key]}."} if who else {}

    @rule(link=links)
    def edit_the_links(self, link):
        self.listed ^= {link}

    @rule(
        face=faces, key=st.sampled_from([*JOBS]), who=st.sampled_from(["customer", "clerk", None])
    )
    def edit_and_import(self, face, key, who):
        self.edit_a_row(key, who)
        self.import_(face, False)

    @rule(face=faces, dry_run=st.booleans())
    def import_(self, face, dry_run):
        tables = {
            self.root / "reqs.csv": [("id", "text"), *self.rows.items()],
            self.root / "links.csv": [("source", "relation", "target"), *sorted(self.listed)],
        }
        for path, rows in tables.items():
            path.write_text("\n".join(map(",".join, rows)))
        self.faces[face].import_(*tables, replace=True, dry_run=dry_run)
        if not dry_run:
            self.texts, self.live = self.texts | self.rows, set(self.rows)
            for link in filter(self.is_live, [*LINKS, FIXED]):
                if link in self.listed:
                    self.stated.setdefault(link, self.basis(link))
                else:
                    self.stated.pop(link, None)

    @rule(face=faces)
    def analyze(self, face):
        self.faces[face].analyze(*SERVICES)
        proposed = {tuple(link[1:4]) for link in self.faces[0].links(status="proposed")}
        plain = {("A", "implementedBy", CODE[0])} if "A" in self.live else set()
        assert plain - self.expected().keys() <= proposed

    @rule(face=faces, link=links)
    def add_a_link(self, face, link):
        if self.is_live(link):
            self.ids[link] = self.faces[face].link(*link).id
            self.decided(link, "approved")
        else:
            with pytest.raises(ReqgraphError):
                self.faces[face].link(*link)

    @rule(face=faces, pick=st.integers(0, 9), verdict=st.sampled_from(["approved", "rejected"]))
    def decide(self, face, pick, verdict):
        shown = self.faces[face].links()
        found = shown[pick % len(shown)]
        (self.faces[face].approve if verdict == "approved" else self.faces[face].reject)(found.id)
        self.ids[link := tuple(found[1:4])] = found.id
        self.decided(link, verdict)

    def decided(self, link, verdict):
        now = self.expected().get(link)
        if now != (verdict, False):  # repeating the verdict in force is no decision
            self.verdicts[link].append((verdict, self.basis(link)))
            self.log[link].append(verdict)

    @rule(face=faces, pick=st.integers(0, 9))
    def undo(self, face, pick):
        if not self.ids:
            return
        link = [*self.ids][pick % len(self.ids)]
        if self.verdicts[link]:
            self.faces[face].undo(self.ids[link])
            self.verdicts[link].pop()
            self.log[link].append("undone")
        else:
            with pytest.raises(ReqgraphError):
                self.faces[face].undo(self.ids[link])

    @rule()
    def query(self):
        """Without a worker process, but on the copy that it would patch."""
        copies = Copies(self.faces[0]._store, sparql, self.root / ".reqgraph/cache/sparql")
        with copies.current() as (copy, _):
            rows = sparql.answer(copy, Request("sparql", FACTS, {}, 100, 30)).rows
        facts = [link for link, (status, _) in self.expected().items() if status != "rejected"]
        assert sorted((row["a"], row["b"]) for row in rows) == sorted(k[::2] for k in facts)

    def expected(self):
        """A person outranks a file. A fact is suspect while a text differs from what it was."""
        said = {link: ("declared", basis) for link, basis in self.stated.items()}
        said |= {link: stack[-1] for link, stack in self.verdicts.items() if stack}
        return {
            link: (status, status != "rejected" and basis != self.basis(link))
            for link, (status, basis) in said.items()
            if self.is_live(link)
        }

    @invariant()
    def it_is_as_the_model_says(self):
        plain, resident = self.faces
        assert records(plain._store) == records(resident._store)
        assert (plain.status(), plain.queue()) == (resident.status(), resident.queue())
        assert (shown := plain.links()) == resident.links()
        assert (items := plain.requirements()) == resident.requirements()
        assert {r.id: r.text for r in items} == {key: self.texts[key] for key in self.live}
        assert all(self.is_live(link[1:4]) for link in shown)
        assert self.expected() == {
            tuple(link[1:4]): (link.status, link.suspect)
            for link in shown
            if link.status != "proposed"
        }
        for link in self.expected().keys() & self.ids.keys():
            assert [d.verdict for d in resident.show(self.ids[link]).history] == self.log[link]


@pytest.mark.both_stores
def test_any_order_of_work_gives_what_the_model_says(store_kind, request, monkeypatch):
    def empty():
        if store_kind == "neo4j":
            request.getfixturevalue("server").start_empty(monkeypatch)

    examples, steps = (15, 30) if store_kind == "embedded" else (2, 10)
    run_state_machine_as_test(
        lambda: Life(empty), settings=settings(max_examples=examples, stateful_step_count=steps)
    )
