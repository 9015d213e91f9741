"""Sources, imports and jobs."""

from typing import Any

import orjson
from fastapi import Request, Response

from reqgraph.loaders.fields import ALIASES
from reqgraph.loaders.kinds import READERS
from reqgraph.project.views.status import sources_of
from reqgraph.services.service import SERVICES
from reqgraph.web.jobs import Job
from reqgraph.web.pages.rendering import Number, leaf, new_router, page
from reqgraph.web.site import Caller, Viewer

router = new_router()
SHOWN_RESULTS = ("preview", "import", "retire", "analysis", "ontology check")


def result_of(caller: Caller, job: Job) -> Any:
    return (
        orjson.loads(caller.site.jobs.output(job.id).read_bytes()) if job.state == "done" else None
    )


def _sources(caller: Caller) -> Any:
    return caller.project.read(sources_of) if caller.project.exists() else []


@router.get("/import")
def import_page(request: Request, caller: Viewer, p: Number = 1) -> Response:
    jobs = [job for job in caller.site.jobs.all() if job.user and job.kind != "preview"]
    sources = leaf(_sources(caller), p)
    return page(request, caller, "import", sources=sources, jobs=jobs[:10], services=SERVICES)


@router.get("/jobs/{key}")
def job_page(request: Request, caller: Viewer, key: str, p: Number = 1) -> Response:
    job = caller.site.jobs.get(key)
    result = result_of(caller, job) if job.kind in SHOWN_RESULTS else None
    skipped = result["skipped"] if result and "skipped" in result else []
    return page(
        request,
        caller,
        "preview" if job.kind == "preview" else "job",
        job=job,
        result=result,
        skipped=leaf(skipped, p, 25),
        sources=_sources(caller),
        fields=ALIASES,
        kinds=READERS,
    )
