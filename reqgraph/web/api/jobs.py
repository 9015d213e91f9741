"""Long work. The server chooses every path: a request names an upload or a stored source."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.responses import FileResponse

from reqgraph.errors import NotFoundError, ReqgraphError
from reqgraph.kg.exports import WRITERS
from reqgraph.loaders.detection import kind_of
from reqgraph.loaders.kinds import READERS
from reqgraph.project.analysis import choose
from reqgraph.project.files import as_json
from reqgraph.project.sources.loading import is_backup
from reqgraph.web.api import orders
from reqgraph.web.api.shapes import Api, Body, Page, Paged, shape
from reqgraph.web.jobs import Call, Job
from reqgraph.web.site import Admin, Caller, Reviewer, Viewer
from reqgraph.web.uploads import Upload

router = Api("Jobs")
BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
PROGRESS = {"progress": True}


def _start(caller: Caller, kind: str, asked: Body, call: Call) -> Job:
    return caller.site.jobs.start(kind, caller.user.name, asked.model_dump(), call)


def _options(asked: Body, *without: str) -> dict[str, Any]:
    return asked.model_dump(exclude=set(without), exclude_defaults=True)


def _table(caller: Caller, upload: str | None) -> Sequence[Path]:
    return [caller.site.uploads.path(upload)] if upload is not None else []


@router.post(
    "/api/uploads",
    status_code=201,
    response_model=shape(Upload),
    openapi_extra={"requestBody": {"required": True, "content": BYTES}},
)
async def upload(caller: Admin, name: str, request: Request) -> Response:
    """Send a file as the body. A job then names it by its `id`."""
    received = await caller.site.uploads.receive(name, request.stream())
    return Response(as_json(received), 201, media_type="application/json")


@router.json("POST", "/jobs/import", 202)
def import_file(caller: Admin, asked: orders.Importing) -> Job:
    """Import an upload. Its source is the file's name, unless `source` names another."""
    path = caller.site.uploads.path(asked.upload)
    stored = [s.name for s in caller.project.status().sources] if caller.project.exists() else []
    if asked.refines and asked.refines not in stored:
        raise NotFoundError(f"No source is called {asked.refines}.")
    try:  # a backup or code would tell the server where to read files
        kind = asked.kind or ("backup" if is_backup(path) else kind_of(path))
    except ReqgraphError as error:
        raise ReqgraphError(str(error).replace(str(path), path.name)) from error
    if kind not in (*READERS, "extension"):
        raise ReqgraphError(
            f"{path.name} cannot be imported as {kind} here. Code and backups are imported on "
            "the server's machine, with `reqgraph import`."
        )
    call = Call("import_", [path], _options(asked, "upload") | PROGRESS, root=path.parent)
    return _start(caller, "preview" if asked.dry_run else "import", asked, call)


@router.json("POST", "/jobs/rescan", 202)
def rescan(caller: Admin, asked: orders.Source) -> Job:
    """Import a source of code again, from where the command line imported it."""
    found = caller.project.read(lambda graph: graph.nodes(kinds=["Source"], ids=[asked.source]))
    if not found or found[0].text("kind") != "code":
        raise NotFoundError(f"No source of code is called {asked.source}.")
    path = caller.project.root / found[0].text("location")
    call = Call("import_", [path], {"source": asked.source, "kind": "code", **PROGRESS})
    return _start(caller, "import", asked, call)


@router.json("POST", "/jobs/retire", 202)
def retire(caller: Admin, asked: orders.Source) -> Job:
    """Take a source out of the graph, keeping its decisions."""
    return _start(caller, "retire", asked, Call("retire", [asked.source]))


@router.json("POST", "/jobs/analyze", 202)
def analyze(caller: Reviewer, asked: orders.Analyzing) -> Job:
    """Run the named services, or all of them."""
    choose(asked.only, asked.method)
    call = Call("analyze", asked.only, _options(asked, "only") | PROGRESS)
    return _start(caller, "analysis", asked, call)


@router.json("POST", "/jobs/plan", 202)
def plan(caller: Viewer, asked: orders.Planning) -> Job:
    """Order the requirements into releases."""
    return _start(caller, "plan", asked, Call("plan", [], _options(asked), writes=False))


@router.json("POST", "/jobs/report", 202)
def report(caller: Viewer, asked: orders.Reporting) -> Job:
    """Write the report for an auditor."""
    return _start(
        caller, "report", asked, Call("report", [], _options(asked), "report.html", False)
    )


@router.json("POST", "/jobs/export", 202)
def export(caller: Viewer, asked: orders.Exporting) -> Job:
    """Write the project as RDF, or for another tool."""
    return _start(caller, "export", asked, Call("export", [], {}, _named("project", asked), False))


@router.json("POST", "/jobs/matrix", 202)
def matrix(caller: Viewer, asked: orders.Drawing) -> Job:
    """Write the whole dependency matrix."""
    call = Call("matrix", [], _options(asked, "format"), f"matrix.{asked.format}", False)
    return _start(caller, "matrix", asked, call)


@router.json("POST", "/jobs/poset", 202)
def poset(caller: Reviewer, asked: orders.Concepts) -> Job:
    """Draw the whole concept poset, and store its concepts."""
    return _start(caller, "poset", asked, Call("poset", [], _options(asked), "poset.svg"))


@router.json("POST", "/jobs/ontology-check", 202)
def check_ontology(caller: Viewer) -> Job:
    """Check that the ontology is consistent."""
    return _start(caller, "ontology check", Body(), Call("ontology.check", writes=False))


@router.json("POST", "/jobs/ontology-export", 202)
def export_ontology(caller: Viewer, asked: orders.Exporting) -> Job:
    """Write the ontology as OWL."""
    call = Call("ontology.export", [], {}, _named("ontology", asked), False)
    return _start(caller, "ontology export", asked, call)


@router.json("POST", "/jobs/decisions-export", 202)
def export_decisions(caller: Viewer) -> Job:
    """Write the decisions as text for version control."""
    call = Call("export_decisions", [], {}, "decisions.jsonl", False)
    return _start(caller, "decisions export", Body(), call)


@router.json("POST", "/jobs/decisions-import", 202)
def import_decisions(caller: Admin, asked: orders.Uploaded) -> Job:
    """Take in an uploaded file of decisions."""
    call = Call("import_decisions", _table(caller, asked.upload))
    return _start(caller, "decisions import", asked, call)


@router.json("POST", "/jobs/evaluate", 202)
def evaluate(caller: Admin, asked: orders.Evaluating) -> Job:
    """Compare models on an uploaded table. The task `depend` can use the project's own links."""
    pairs = asked.task == "depend"
    if not (pairs or asked.upload is not None):
        raise ReqgraphError("Upload a labelled table, and name it in `upload`.")
    options = _options(asked, "upload", *("task", "text", "label", "group") * pairs) | PROGRESS
    method = "evaluate_pairs" if pairs else "evaluate"
    return _start(caller, "evaluation", asked, Call(method, _table(caller, asked.upload), options))


@router.json("POST", "/jobs/train", 202)
def train(caller: Admin, asked: orders.Training) -> Job:
    """Compare models, and save the best."""
    call = Call("train", _table(caller, asked.upload), _options(asked, "upload") | PROGRESS)
    return _start(caller, "training", asked, call)


@router.json("POST", "/jobs/learn", 202)
def learn(caller: Admin, asked: orders.Learning) -> Job:
    """Active learning, with labels from the language server that the command line named."""
    return _start(caller, "learning", asked, Call("learn", [], _options(asked) | PROGRESS))


@router.json("POST", "/jobs/llm", 202)
def consult(caller: Admin, asked: orders.Consulting) -> Job:
    """Ask the language server that the command line named."""
    call = Call(f"llm.{asked.job}", asked.keys, _options(asked, "job", "keys") | PROGRESS)
    return _start(caller, "language model", asked, call)


def _named(stem: str, asked: orders.Exporting) -> str:
    if f".{asked.format}" not in WRITERS:
        raise ReqgraphError(f"The format is one of {', '.join(s[1:] for s in WRITERS)}.")
    return f"{stem}.{asked.format}"


@router.json("GET", "/jobs")
def jobs(caller: Viewer, window: Paged) -> Page[Job]:
    """The newest first."""
    return window.of(caller.site.jobs.all())


@router.json("GET", "/jobs/{key}")
def job(caller: Viewer, key: str) -> Job:
    """A job's state and progress."""
    return caller.site.jobs.get(key)


@router.json("DELETE", "/jobs/{key}")
def cancel(caller: Viewer, key: str) -> Job:
    """Stop a job of your own, or as an admin any. Steps that it had finished stay."""
    if caller.site.jobs.get(key).user != caller.user.name and not caller.user.may("admin"):
        raise HTTPException(403, "Only an admin can cancel someone else's job.")
    return caller.site.jobs.cancel(key)


@router.get("/api/jobs/{key}/result")
def job_result(caller: Viewer, key: str) -> Any:
    """What the Python method returned, as JSON."""
    return FileResponse(caller.site.jobs.output(key))


@router.get(
    "/api/jobs/{key}/file", response_class=Response, responses={200: {"content": {"*/*": {}}}}
)
def job_file(caller: Viewer, key: str) -> Response:
    """The file that a job wrote."""
    path = caller.site.jobs.output(key, file=True)
    return FileResponse(path, filename=path.name)
