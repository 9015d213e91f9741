"""Cypher and SPARQL: as rows, as a file, and by the SPARQL 1.1 Protocol."""

from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import parse_qs

from anyio import to_thread
from fastapi import HTTPException, Request, Response
from pydantic import Field

from reqgraph.errors import ReqgraphError
from reqgraph.kg import query as engines
from reqgraph.kg.exports.tables import rows_csv
from reqgraph.kg.query import ROW_LIMIT, TIME_LIMIT, Answer, Language
from reqgraph.kg.query.questions import Question, saved_questions
from reqgraph.project.files import as_json
from reqgraph.web.api.shapes import Api, Body
from reqgraph.web.site import Caller, Viewer

MOST_ROWS = 100_000
FORM, DIRECT = "application/x-www-form-urlencoded", "application/sparql-query"
TEXT = {"type": "string"}
ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {"description": "In the format that `Accept` prefers", "content": {"*/*": {}}}
}

router = Api("Queries")


class Asking(Body):
    language: Language
    text: str = ""
    saved: str | None = Field(None, description="The name of a saved question, in place of `text`.")
    parameters: dict[str, Any] = {}
    limit: Annotated[int, Field(ge=1, le=MOST_ROWS)] = ROW_LIMIT
    timeout: Annotated[float, Field(gt=0, le=TIME_LIMIT)] = TIME_LIMIT


class Rows(NamedTuple):
    """`cut` is true when the query had more rows than the limit; `notes` name likely slips."""

    columns: list[str]
    rows: list[dict[str, Any]]
    cut: bool
    notes: list[str]


def ask(caller: Caller, asked: Asking) -> Answer:
    text, parameters = asked.text, asked.parameters
    if bool(text.strip()) == bool(asked.saved):
        raise ReqgraphError("Give either the text of a query or the name of a saved question.")
    if asked.saved:
        text, parameters = caller.project.saved(asked.language, asked.saved, parameters)
    return caller.project.query(
        asked.language, text, parameters, limit=asked.limit, timeout=asked.timeout
    )


@router.json("GET", "/questions")
def questions(caller: Viewer) -> list[Question]:
    """The saved questions, each in both languages."""
    return saved_questions()


@router.json("POST", "/query")
def query(caller: Viewer, asked: Asking) -> Rows:
    """Run a read-only query."""
    answer = ask(caller, asked)
    return Rows(answer.columns, answer.rows, answer.cut, list(answer.notes))


@router.post("/api/query.{suffix}", response_class=Response, responses=ANSWERS)
def query_file(caller: Viewer, suffix: Literal["csv", "json"], asked: Asking) -> Response:
    """A query's rows as a file. A file cannot say that it was cut, so too many are an error."""
    answer = ask(caller, asked)
    if answer.cut:
        raise ReqgraphError(f"The answer has over {asked.limit:,} rows. Narrow the query.")
    saving = {"Content-Disposition": f'attachment; filename="answer.{suffix}"'}
    if suffix == "json":
        return Response(as_json(answer.rows), headers=saving, media_type="application/json")
    text = rows_csv(answer.columns, answer.rows)
    return Response(text.encode("utf-8-sig"), headers=saving, media_type="text/csv")


@router.get(
    "/sparql",
    name="sparql_get",
    response_class=Response,
    responses=ANSWERS,
    openapi_extra={
        "parameters": [{"name": "query", "in": "query", "required": True, "schema": TEXT}]
    },
)
@router.post(
    "/sparql",
    name="sparql_post",
    response_class=Response,
    responses=ANSWERS,
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {
                DIRECT: {"schema": TEXT},
                FORM: {"schema": {"type": "object", "properties": {"query": TEXT}}},
            },
        }
    },
)
async def sparql(caller: Viewer, request: Request) -> Response:
    """The query operation of the SPARQL 1.1 Protocol."""
    given = await _protocol_parameters(request)
    if len(given.get("query", ())) != 1 or "update" in given:
        raise ReqgraphError("Send exactly one `query`. Updates are refused.")
    asked = engines.Request(
        "sparql",
        given["query"][0],
        {},
        MOST_ROWS,
        TIME_LIMIT,
        _preferred(", ".join(request.headers.getlist("accept"))),
        tuple(given.get("default-graph-uri", ())),
        tuple(given.get("named-graph-uri", ())),
    )
    answer = await to_thread.run_sync(caller.project.answer, asked)
    return Response(answer.body, headers={"Vary": "Accept"}, media_type=answer.media_type)


async def _protocol_parameters(request: Request) -> dict[str, list[str]]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.method == "POST" and kind not in (FORM, DIRECT):
        raise HTTPException(415, f"Post a query as {DIRECT} or as {FORM}. Updates are refused.")
    try:
        body = (await request.body()).decode() if request.method == "POST" else ""
        pairs = request.scope["query_string"].decode() + f"&{body}" * (kind == FORM)
        given: dict[str, list[str]] = parse_qs(pairs, errors="strict")
    except UnicodeError as error:
        raise ReqgraphError("The request is not UTF-8.") from error
    if request.method == "POST" and kind == DIRECT:
        given.setdefault("query", []).append(body)
    return given


def _preferred(accept: str) -> tuple[str, ...]:
    """The media types by their weight, and of equal ones the more exact first."""
    weights = {}
    for entry in filter(str.strip, accept.lower().split(",")):
        name, *options = (part.strip() for part in entry.split(";"))
        try:
            weights[name] = next((float(o[2:]) for o in options if o.startswith("q=")), 1.0)
        except ValueError as error:
            raise ReqgraphError("The Accept header has a weight that is no number.") from error
    ranked = sorted(weights, key=lambda name: (-weights[name], name.count("*")))
    return tuple(name for name in ranked if weights[name] > 0) or ("none" if weights else "*/*",)
