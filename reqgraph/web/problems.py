"""Every error in one form: RFC 9457 problem details, or a page for a browser."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from reqgraph.errors import DecidedError, NotFoundError, ReqgraphError, StoreError
from reqgraph.kg.query import BusyError, NotAcceptableError

MEDIA_TYPE = "application/problem+json"
STATUSES: Mapping[type[Exception], int] = {
    NotFoundError: 404,
    NotAcceptableError: 406,
    DecidedError: 409,
    BusyError: 429,
    StoreError: 503,
    OSError: 503,
    ReqgraphError: 400,
    ClientDisconnect: 400,
}
EXPECTED = (*STATUSES, HTTPException, RequestValidationError)


class ProblemDetails(BaseModel):
    status: int
    title: str
    detail: str


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    text = detail.encode(errors="replace").decode()
    details = ProblemDetails(status=status, title=HTTPStatus(status).phrase, detail=text)
    return JSONResponse(details.model_dump(), status, headers, MEDIA_TYPE)


def explained(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail, error.headers
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors()[:5])
        return 400, " ".join(faults), None
    status = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), 500)
    if status == 500:
        return status, "The server failed. Its log has the cause.", None
    return status, str(error), {"Retry-After": "2"} if status == 429 else None
