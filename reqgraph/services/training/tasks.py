"""What can be learned, and the class that a table's label means there."""

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.ontology.labels import own_value, value_named, values

VOCABULARIES = {
    "pattern": "pattern",
    "type": "type",
    "quality": "quality",
    "intent": "intent",
    "review-intent": "intent",
}


def check_task(task: str) -> None:
    if task not in (tasks := [*VOCABULARIES, "risk"]):
        raise ReqgraphError(f"{task} is not a task. {suggest(task, tasks)}")


def class_of(task: str, label: str, its_type: str = "") -> str:
    """Empty if the label tells nothing. `its_type` is the row's cell in a column of types."""
    if task == "type" and value_named("quality", label):
        return "non-functional"
    if task == "quality" and (kind := value_named("type", label or its_type)):
        return kind if kind == "functional" else ""
    return value_named(VOCABULARIES[task], label) or own_value(label)


def objection(task: str, classes: list[str]) -> str | None:
    """Why a project cannot use a model of these classes. Only qualities may be a team's own."""
    if task == "risk":  # its labels were all read as levels
        return None
    known = dict.fromkeys(values(VOCABULARIES[task]).values())
    if task == "quality" or not (unknown := [name for name in classes if name not in known]):
        return None
    return (
        f"A model for {task} cannot be adopted with the classes {', '.join(unknown)}. "
        f"Change those labels in the table to one of: {', '.join(known)}."
    )
