"""Checkouts of one repository that exchange their decisions."""

from conftest import CODE, REQUIREMENTS

from reqgraph import Project

FILES = {"reqs.csv": REQUIREMENTS} | {f"src/{path}": text for path, text in CODE.items()}
KEYLESS = """text
The customer shall sign in with a password of twelve characters.
The clerk shall freeze a stolen card within one minute.
The system shall export a monthly statement as a PDF file.
"""


def checkout(folder, files=FILES, user="ann"):
    """Also how a checkout takes in a later commit."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    project = Project(folder / ".reqgraph", user=user)
    project.import_(*sorted({folder / name.split("/")[0] for name in files}), replace=True)
    return project


def exported(project):
    path = project.folder.parent / "out.jsonl"
    path.unlink(missing_ok=True)
    project.export_decisions(path)
    return path


def decided(project):
    """By texts, since neither a made key nor a link's id is the same in two projects."""
    texts = {r.id: r.text for r in project.requirements()}
    found = []
    for link in project.links():
        if link.decided_by:
            ends = [texts.get(end, end) for end in (link.source, link.target)]
            ends = sorted(ends) if link.relation in ("similarTo", "conflictsWith") else ends
            found.append((*ends, link.relation, link.status, link.suspect, link.decided_by))
    return sorted(found)


def labelled(project):
    return {
        (r.text, name, label.value)
        for r in project.requirements()
        for name, label in r.labels.items()
        if label.origin == "person"
    }


def terms(project):
    tree = project.ontology.tree().terms
    return [(t.name, t.synonyms, t.parents, t.relations, t.requirements) for t in tree]


def links(project):
    return {(k.source, k.target.split(".")[-1], k.status, k.suspect) for k in project.links()}


def exchange(ann, bob):
    hers, his = exported(ann), exported(bob)
    reports = ann.import_decisions(his), bob.import_decisions(hers)
    assert exported(ann).read_text() == exported(bob).read_text()
    return reports
