"""What a request may say about each kind of job."""

from typing import Annotated, Literal

from pydantic import Field

from reqgraph.web.api.shapes import Body

Names = Annotated[list[str], Field(max_length=1_000)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]


class Uploaded(Body):
    upload: str


class Importing(Uploaded):
    kind: str | None = Field(None, examples=["requirements"])
    source: str | None = Field(None, max_length=500)
    mapping: dict[str, str] = {}
    refines: str | None = None
    replace: bool = False
    dry_run: bool = False


class Source(Body):
    source: str


class Analyzing(Body):
    only: Names = []
    method: str | None = None
    topics: Count | None = None


class Planning(Body):
    capacity: Annotated[float, Field(gt=0)]
    releases: Count | None = None
    estimate: str | None = None
    numbers: str | None = None
    proposed: bool = False
    allow_conflicts: bool = False
    stretch: bool = False


class Reporting(Body):
    title: str = Field("", max_length=200)


class Exporting(Body):
    format: str = Field(examples=["xlsx"])


class Drawing(Body):
    format: Literal["svg", "csv"] = "svg"
    proposed: bool = False


class Concepts(Body):
    over: Literal["approved", "lsi"] = "approved"


class Evaluating(Body):
    upload: str | None = None
    task: str | None = None
    text: str | None = None
    label: str | None = None
    group: str | None = None
    models: Names = []
    folds: Annotated[int, Field(ge=2, le=100)] | None = None


class Training(Evaluating):
    task: str
    adopt: bool = False
    reset: bool = False


class Learning(Body):
    labeller: Literal["llm"] | None = Field(None, description="With none, the rounds so far.")
    service: Literal["depend", "refine"] = "depend"
    budget: Count | None = None
    rounds: Count | None = None
    dry_run: bool = False


class Consulting(Body):
    job: Literal["extract", "ontology", "opinion", "reword"]
    keys: Names = []
    max_calls: Count | None = None
    dry_run: bool = False
