"""The application: its routes, its guards and what it holds while it runs."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from reqgraph.errors import ReqgraphError
from reqgraph.ontology.batch import digest
from reqgraph.pages import STATIC
from reqgraph.project.project import Project
from reqgraph.web import api, pages
from reqgraph.web.guard import Guard
from reqgraph.web.jobs import Jobs
from reqgraph.web.pages.rendering import error_page
from reqgraph.web.pages.warming import warm
from reqgraph.web.problems import EXPECTED, explained, problem
from reqgraph.web.reranking import Reranking
from reqgraph.web.site import Site
from reqgraph.web.uploads import Uploads

THREADS = 200  # decisions that wait for an import to commit must leave some for the pages


def create_app(project: Project, hosts: Collection[str] = ()) -> FastAPI:
    """`hosts` are the names that it answers to, besides those of this machine's loopback."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = THREADS
        with project.resident() as kept:

            def prepare() -> None:
                with suppress(ReqgraphError):  # a page will say why
                    kept.read(warm)

            jobs = Jobs(kept.folder, kept.root, prepare)
            reranking, cookie = Reranking(jobs), f"reqgraph-{digest(str(kept.folder))}"
            app.state.site = Site(kept, jobs, Uploads(kept.folder / "uploads"), reranking, cookie)
            await to_thread.run_sync(prepare)
            try:
                yield
            finally:
                reranking.close()
                jobs.close()

    app = FastAPI(
        title="reqgraph",
        version=version("reqgraph"),
        lifespan=lifespan,
        openapi_url="/api/openapi.json",
        docs_url=None,  # both load scripts from a third party
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in (*api.ROUTERS, *pages.ROUTERS):
        app.include_router(router)
    app.mount("/static/shared", StaticFiles(directory=STATIC))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (*EXPECTED, Exception):
        app.add_exception_handler(kind, _failed)
    app.add_middleware(Guard, hosts=hosts)
    return app


def _failed(request: Request, error: Exception) -> Response:
    if request.url.path.startswith(("/api/", "/sparql", "/static/")):
        return problem(*explained(error))
    return error_page(request, *explained(error))
