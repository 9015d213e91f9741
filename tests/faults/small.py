"""A small project, and all that a store holds of one."""

from itertools import product

from reqgraph import Project
from reqgraph.kg.stores import configured_server, open_store

SERVICES = ("trace", "risk")  # they need no downloaded model
JOBS = list(product(("freeze", "export", "print"), ("card", "statement", "loan", "payee")))


def table(jobs=JOBS, who="customer"):
    rows = (f"{verb}-{thing},The {who} shall {verb} a {thing}.\n" for verb, thing in jobs)
    return "id,text\n" + "".join(rows)


def small_project(root):
    """Imported, analysed, and with one decision."""
    (root / "src").mkdir(parents=True)
    for verb, thing in JOBS[::2]:
        name = verb.title() + thing.title()
        (root / f"src/{name}.java").write_text(
            f"class {name} {{ void {verb}{thing.title()}() {{}} }}"
        )
    (root / "reqs.csv").write_text(table())
    project = Project(root / ".reqgraph", user="ann")
    project.import_(root / "reqs.csv", root / "src")
    project.analyze(*SERVICES)
    project.link("export-card", "requires", "freeze-card")
    return project


def records(store):
    if not store.exists():
        return [], []
    return store.read(lambda graph: (graph.nodes(retired=None), graph.links(retired=None)))


def contents(folder, *, embedded=False):
    """Every node and link, without the times and the names of runs, which no two tries share."""
    nodes, links = records(open_store(folder, None if embedded else configured_server()))
    return (
        [n._replace(properties={**n.properties, "at": ""}) for n in nodes if n.kind != "Run"],
        [link._replace(run="", decided_at="") for link in links],
        sum(node.kind == "Run" for node in nodes),
    )
