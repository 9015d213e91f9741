"""Writes the stored project of a release. Run it once, as `python tests/stored/make.py 0.3.0`,
with that release installed, and never again: the dump stands for what users have on their disks."""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import orjson

from reqgraph import Project
from reqgraph.kg.editor import edit
from reqgraph.ontology.batch import Node, node_uri
from reqgraph.services.learn.rounds import Round
from reqgraph.services.ranking.model_labels import label_node

HERE = Path(__file__).parent


def live(root, release):
    project, spec = Project(root / ".reqgraph", user="ann"), root / "reqs.csv"
    final = spec.read_text()
    spec.write_text(final.replace("6000", "5000") + "R-9,The app shall send a fax.,Requirement,\n")
    project.import_(root / "safety.ttl", kind="extension")
    project.import_(spec, mapping={"points": "Size", "class": "Kind"})
    project.import_(*(root / name for name in ("src", "links.csv", "reviews.csv", "domain.ttl")))
    project.link("R-2", "implementedBy", "TransferLimit", note="Checked in review ✓")
    project.link("R-9", "requires", "R-1")
    project.link("S-1", "enables", "R-1")
    bob = Project(project.folder, user="bob")
    bob.reject(wrong := project.link("R-3", "requires", "R-2").id, note="Not so")
    bob.approve(wrong)
    bob.undo(wrong)
    spec.write_text(final)
    project.import_(spec)
    project.label("R-3", quality="security")
    project.ontology.propose("addFeature", "Gift vouchers", "Cards", approve=True)
    project.ontology.propose("addService", "Insurance")
    if release != "0.2.0":
        project.import_(root / "risks.csv")
        print(project.users.add("ann", "admin"))
        project.users.revoke(project.users.add("bob", "viewer").name)
    project.analyze()
    project.poset(root / "poset.svg")
    edit(project._store, learn)
    print(project.status(), *project.changes(), sep="\n")


def learn(editor):
    """What `learn` stores. A real run needs some thirty decisions."""
    a, b = editor.graph.nodes(ids=["R-1", "R-3"], kinds=["Requirement"])
    done = Round(0, "depend", "rank", "a-model", editor.now, 1, 1, 0, 0.5, 0.75, None, True)
    held = {"pairs": orjson.dumps([(b.uri, a.uri)]).decode()}
    kept = Node(node_uri("", "validation", "depend"), "ValidationSet", "depend", properties=held)
    editor.put_nodes([done.node(), label_node("depend", b, a, True, "a-model", 0), kept])


if __name__ == "__main__":
    (out := HERE / sys.argv[1]).mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        live(root := shutil.copytree(HERE / "files", Path(scratch, "bank")), sys.argv[1])
        for path in root.glob(".reqgraph/*.sqlite"):
            with closing(sqlite3.connect(path)) as db:
                settings = [
                    f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};"
                    for name in ("journal_mode", "user_version")
                ]
                dump = "\n".join([*settings, *db.iterdump(), ""])
            (out / f"{path.stem}.sql").write_text(dump, "utf-8")
