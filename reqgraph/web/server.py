"""Running the app on a socket."""

import socket
from collections.abc import Callable, Collection

import uvicorn
from filelock import FileLock, Timeout

from reqgraph.errors import ReqgraphError
from reqgraph.project.project import Project
from reqgraph.web.app import create_app

EVERYWHERE = ("0.0.0.0", "::")


def serve(
    project: Project, host: str, port: int, names: Collection[str], ready: Callable[[str], None]
) -> None:
    """`ready` is told the address once the port is ours. It returns when it is interrupted."""
    project.folder.mkdir(parents=True, exist_ok=True)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    name = "127.0.0.1" if host in EVERYWHERE else f"[{host}]" if ":" in host else host
    try:
        lock = FileLock(project.folder / "server.lock").acquire(timeout=0)
    except Timeout as error:
        raise ReqgraphError(f"Another `reqgraph serve` runs on {project.folder}.") from error
    with lock:
        try:
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            raise ReqgraphError(
                f"{host}:{port} cannot be listened on: {error.strerror}. Name another with --port."
            ) from error
        with listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            config = uvicorn.Config(
                create_app(project, [name, *names]),
                log_level="warning",  # an access log would keep what people search for
                server_header=False,
                ws="none",
                timeout_graceful_shutdown=3,
            )
            ready(f"http://{name}:{listener.getsockname()[1]}")
            uvicorn.Server(config).run([listener])
