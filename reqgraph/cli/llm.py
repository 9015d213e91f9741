"""The command for the language model, and its subcommands."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.details import print_changes, print_problems
from reqgraph.cli.output import count, print_json, print_table, progress_bars, say

if TYPE_CHECKING:
    from reqgraph.project.teaching.consulting import Consulted, State
    from reqgraph.services.llm.opinions import Opinion
    from reqgraph.services.llm.rewording import Rewording

llm = typer.Typer(invoke_without_command=True, rich_markup_mode=None)
app.add_typer(llm, name="llm")

Keys = Annotated[list[str] | None, typer.Argument(metavar="[KEY]...", help="By default, all.")]
MaxCalls = Annotated[int | None, typer.Option(metavar="N", help="The most calls.  [default: 200]")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be sent; send nothing.")]

OUTCOMES = {
    "known": "known already",
    "dropped": "dropped, with no quote from the review or no usable wording",
    "cut_off": "cut off (see `llm use --max-tokens`)",
    "too_long": "too long to send (see `llm use --context`)",
    "unasked": "over --max-calls (run it again to go on)",
}


@llm.callback()
def state(context: typer.Context, as_json: Json = False) -> None:
    """Ask a language model that you name for proposals. It is off until then."""
    if not context.invoked_subcommand:
        _print_state(open_project(context).llm.state(), as_json)


@llm.command()
def use(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="An OpenAI-compatible server, as http://HOST:PORT/v1")],
    model: str,
    timeout: Annotated[int | None, typer.Option(help="Seconds for a reply.")] = None,
    workers: Annotated[int | None, typer.Option(help="Calls at a time.")] = None,
    window: Annotated[int | None, typer.Option("--context", help="Tokens the model holds.")] = None,
    max_tokens: Annotated[int | None, typer.Option(help="Tokens of the longest reply.")] = None,
    as_json: Json = False,
) -> None:
    """Name the server and the model. A key goes in REQGRAPH_LLM_KEY."""
    limits = {"timeout": timeout, "workers": workers, "context": window, "max_tokens": max_tokens}
    given = {name: value for name, value in limits.items() if value is not None}
    found = open_project(context).llm.use(url, model, **given)
    _print_state(found, as_json)
    if not as_json and found.settings and found.settings[:2] != (url.rstrip("/"), model.strip()):
        say("REQGRAPH_LLM_URL or REQGRAPH_LLM_MODEL overrides what you named.", fg="yellow")


@llm.command()
def off(context: typer.Context, as_json: Json = False) -> None:
    """Forget the server and the model."""
    _print_state(found := open_project(context).llm.off(), as_json)
    if found.on and not as_json:
        say("To turn it off, unset REQGRAPH_LLM_URL and REQGRAPH_LLM_MODEL.", fg="yellow")


@llm.command()
def extract(
    context: typer.Context,
    keys: Keys = None,
    max_calls: MaxCalls = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Propose requirements from reviews, with quotes."""
    _run(open_project(context).llm.extract, keys, max_calls, dry_run, as_json, print_changes)


@llm.command()
def ontology(
    context: typer.Context,
    keys: Keys = None,
    max_calls: MaxCalls = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Propose features and relations from requirements."""
    _run(open_project(context).llm.ontology, keys, max_calls, dry_run, as_json, print_changes)


@llm.command()
def opinion(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    max_calls: MaxCalls = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Show the model's opinion of proposed links. It decides nothing."""
    _run(open_project(context).llm.opinion, ids, max_calls, dry_run, as_json, _print_opinions)


@llm.command()
def reword(
    context: typer.Context,
    keys: Annotated[list[str], typer.Argument(metavar="KEY...")],
    max_calls: MaxCalls = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Suggest an EARS wording for requirements. It edits nothing."""
    _run(open_project(context).llm.reword, keys, max_calls, dry_run, as_json, _print_rewordings)


def _run(
    job: "Callable[..., Consulted]",
    keys: list[str] | None,
    max_calls: int | None,
    dry_run: bool,
    as_json: bool,
    show: Callable[..., None],
) -> None:
    from reqgraph.ontology.batch import Problem

    with progress_bars() as progress:
        done = job(*keys or (), max_calls=max_calls, dry_run=dry_run, progress=progress)
    usage = done.usage
    if as_json:
        print_json(done)
    elif dry_run:
        _print_requests(done)
    else:
        show(done.results)
        print_problems("Refused", [Problem(r["text"].rstrip("."), r["why"]) for r in done.refused])
        _tally("Items", done.counts)
        _tally("Questions", dict(list(usage._asdict().items())[2:-2]))
        say(
            f"{done.model}: {count(usage.calls, 'call')}, {usage.cached:,} from the cache; "
            f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out."
        )
        if done.failure:
            say(f"The last failure: {done.failure}", fg="yellow")
    raise typer.Exit(1 if usage.failed else 0)


def _tally(title: str, counts: dict[str, int]) -> None:
    if parts := [f"{n:,} {OUTCOMES.get(name, name)}" for name, n in counts.items() if n]:
        say(f"{title}: {'; '.join(parts)}.")


def _print_requests(done: "Consulted") -> None:
    for at, request in enumerate(done.requests):
        instructions, data = (message["content"] for message in request["messages"])
        if not at:
            say(f"Instructions, sent with each call:\n{instructions}\n", dim=True)
        say(data)
    usage, calls = done.usage, len(done.requests)
    say(f"Nothing was sent. It would make {count(calls, 'call')} to {done.model} at {done.url}.")
    rest = {"cached": usage.cached, "too_long": usage.too_long, "unasked": usage.unasked - calls}
    _tally("Other questions", rest)


def _print_state(found: "State", as_json: bool) -> None:
    if as_json:
        return print_json(found)
    if settings := found.settings:
        key = f"the key in {found.key_variable}" if found.key_variable else "no key"
        say(f"On: {settings.model} at {settings.url}, with {key}.")
        say(
            f"{count(settings.workers, 'call')} at a time, {settings.timeout} s each; a context of "
            f"{settings.context:,} tokens, with up to {settings.max_tokens:,} for the reply."
        )
    else:
        say("Off: nothing is sent anywhere. `reqgraph llm use URL MODEL` turns it on.")
    if found.spent:
        print_table(("model", "replies", "tokens in", "tokens out"), found.spent)
    return None


def _print_opinions(found: "Sequence[Opinion]") -> None:
    for one in found:
        say(f"{one.id}  {one.source} {one.relation} {one.target}", bold=True)
        say(f"  The model's opinion: {one.answer}. {one.reason}" if one.answer else "  No answer.")


def _print_rewordings(found: "Sequence[Rewording]") -> None:
    for one in found:
        say(f"{one.id}  {one.text}", bold=True)
        say(f"  The model suggests: {one.suggestion}" if one.suggestion else "  No answer.")
        for warning in one.warnings:
            say(f"  It {warning}.", fg="yellow")
