"""The example project: the files of a mobile bank, imported and analysed like anyone's."""

import shutil
from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.progress import Progress, silent
from reqgraph.project.analysis import Analysis
from reqgraph.project.project import Project
from reqgraph.project.sources.importing import ImportReport

BANK = Path(__file__).with_name("bank")
SOURCES = ("requirements.csv", "code", "links.csv", "reviews.csv", "ontology.ttl")
MARKER = ".reqgraph-demo"


def build_demo(
    folder: Path, project_folder: Path | None = None, progress: Progress = silent
) -> tuple[Project, ImportReport, list[Analysis]]:
    """Run again, it keeps the user's edits and decisions. It never mixes into other work."""
    if project_folder:
        folder = project_folder / folder.name
    project = Project(project_folder or folder / ".reqgraph", root=folder)
    ours = (folder / MARKER).exists()
    if project.exists() and not (
        ours and {s.name for s in project.status().sources} >= {*SOURCES[:3]}
    ):
        raise ReqgraphError("The project is in use. Name a new folder or database for the demo.")
    if not ours:
        if any(folder.glob("*")):
            raise ReqgraphError(f"{folder} is in use. Name a new folder for the demo.")
        shutil.copytree(BANK, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (folder / MARKER).touch()
    paths = [folder / name for name in SOURCES if (folder / name).exists()]
    report = project.import_(*paths, progress=progress)
    return project, report, project.analyze(progress=progress)
