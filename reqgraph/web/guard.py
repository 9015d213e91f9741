"""What holds for every request: its host, its origin, its size, and the headers of its answer."""

from collections.abc import Collection

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reqgraph.loaders.files import MEGABYTES
from reqgraph.pages import source_hash
from reqgraph.services.matrix import drawing as matrix
from reqgraph.services.poset import drawing as poset
from reqgraph.web.problems import problem

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
BODY_MEGABYTES = 1
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    f"style-src 'self' {source_hash(matrix.STYLE)} {source_hash(poset.STYLE)}; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, {*LOOPBACK, *map(str.lower, hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        megabytes = MEGABYTES if scope["path"] == "/api/uploads" else BODY_MEGABYTES
        too_large = HTTPException(413, f"The request is larger than the limit of {megabytes} MB.")
        room = megabytes * 1_000_000

        async def counted() -> Message:
            nonlocal room
            message = await receive()
            if (room := room - len(message.get("body", b""))) < 0:
                raise too_large
            return message

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                answer = MutableHeaders(scope=message)
                answer.update(HEADERS)
                static = scope["path"].startswith("/static/")
                answer["Cache-Control"] = "no-cache" if static else "no-store"
            await send(message)

        refusal = self._refusal(scope, headers)
        if not refusal and float(headers.get("content-length", 0)) > room:
            refusal = too_large
        answer = problem(refusal.status_code, refusal.detail) if refusal else self._app
        return await answer(scope, counted, stamped)

    def _refusal(self, scope: Scope, headers: Headers) -> HTTPException | None:
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdecimal() else host) not in self._hosts:
            return HTTPException(
                421, "This host name is not served. `reqgraph serve --allow-host NAME` adds one."
            )
        # Another port of this host is `same-site`. People may follow a link from anywhere.
        followed = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed
        if foreign or headers.get("origin", host).lower().rpartition("://")[2] != host:
            return HTTPException(403, "Requests from other sites are refused.")
        return None
