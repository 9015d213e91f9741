"""The service: each requirement's labels, and a reading of its words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import orjson

from reqgraph.errors import MissingModelError
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Batch, Node, Value
from reqgraph.progress import Progress
from reqgraph.services.classify.labelling import Labelling, add_reading
from reqgraph.services.classify.models import Chances, own_model, predict, shipped_model
from reqgraph.services.service import Options
from reqgraph.services.statement import ears, faults, parse
from reqgraph.services.text.encoder import Encoder, pooled, unpack
from reqgraph.services.text.english import is_foreign
from reqgraph.services.text.linear import inputs_of
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.adopted import adopted

FUNCTIONAL = "functional"


def classify(graph: Graph, options: Options, progress: Progress) -> Batch:
    nodes = graph.nodes(kinds=schema_of(graph).kinds("Requirement"))
    batch = Batch()
    labelling = Labelling(graph, nodes, batch)
    labelling.state(labelling.known)
    texts = [node.text("text") for node in nodes]
    encoder = Encoder(options.folder and options.folder / "cache", progress)
    try:
        results = encoder.apply("pooled", pooled, texts)
    except MissingModelError as error:
        if options.named:
            raise
        batch.notes.append(f"New texts have no type, quality or intent. {error}")
        results = encoder.apply("pooled", pooled, texts, cached_only=True)
    encoded = [at for at, result in enumerate(results) if result]
    vectors, strange = unpack([results[at] for at in encoded])
    foreign = {
        at for at, share in zip(encoded, strange, strict=True) if is_foreign(texts[at], share)
    }
    places = np.array([at for at in encoded if at not in foreign], int)
    if len(places):
        vectors = vectors[np.isin(encoded, places)]
        _predict(labelling, places.tolist(), [texts[at] for at in places], vectors, options)
    counts = _read(batch, labelling, nodes, foreign, options)
    batch.notes.insert(
        0,
        f"Of {len(nodes):,} requirements, {counts['conforms']:,} conform to EARS, "
        f"{counts['suggestion']:,} have a rewording and {counts['faults']:,} have wording faults: "
        "see `reqgraph list wording`.",
    )
    if foreign:
        batch.notes.append(f"Not in English, so with no predicted labels: {len(foreign):,}")
    return batch


def _predict(
    labelling: Labelling, places: list[int], texts: list[str], vectors: Array, options: Options
) -> None:
    """One model has the class `functional` beside the qualities, and so gives the type too."""
    inputs, folder = inputs_of(texts, vectors), options.folder
    known = {
        label: {row: stated[at] for row, at in enumerate(places) if at in stated}
        for label, stated in labelling.known.items()
    }
    guesses = _qualities(shipped_model("quality", inputs, {})(texts, inputs))
    classes = {
        row: value if value == FUNCTIONAL else guesses.classes[guesses.table[row].argmax()]
        for row, value in known["type"].items()
    }
    both = shipped_model("quality", inputs, classes | known["quality"])(texts, inputs)
    qualities = model(texts, inputs) if (model := own_model("quality", folder)) else both
    if model := own_model("type", folder):
        types = model(texts, inputs)
    else:
        types = type_chances(qualities if FUNCTIONAL in qualities.classes else both)
    chosen = labelling.choose("type", places, types)
    rows = [row for row, at in enumerate(places) if chosen.get(at) == "non-functional"]
    # A quality is right only if the type is.
    sure = np.where(
        [row in known["type"] for row in range(len(places))], 1, types.of("non-functional")
    )
    qualities = _qualities(qualities)
    table = (qualities.table * sure[:, None])[rows]
    labelling.choose("quality", [places[row] for row in rows], qualities._replace(table=table))
    labelling.choose(
        "intent", places, predict("intent", inputs, known["intent"], folder)(texts, inputs)
    )


def type_chances(both: Chances) -> Chances:
    """Functional against the likeliest quality: doubt between qualities is no vote for any."""
    pair = np.column_stack([both.of(FUNCTIONAL), _qualities(both, scaled=False).table.max(axis=1)])
    return Chances((FUNCTIONAL, "non-functional"), pair / pair.sum(axis=1)[:, None], both.model)


def _qualities(both: Chances, *, scaled: bool = True) -> Chances:
    table = both.table[:, np.array(both.classes) != FUNCTIONAL]
    table = table / (table.sum(axis=1)[:, None] + 1e-9) if scaled else table
    return Chances(tuple(name for name in both.classes if name != FUNCTIONAL), table, both.model)


def _read(
    batch: Batch, labelling: Labelling, nodes: Sequence[Node], foreign: set[int], options: Options
) -> Counter[str]:
    places = [at for at in range(len(nodes)) if at not in foreign]
    if model := options.folder and adopted(options.folder, "pattern"):
        table = model.chances([nodes[at].text("text") for at in places])
        labelling.choose(
            "pattern", places, Chances(model.classes, table, f"the project's {model.name} model")
        )
    counts: Counter[str] = Counter()
    for at, node in enumerate(nodes):
        found: dict[str, Value] = {"language": "other" if at in foreign else "English"}
        if at not in foreign and (form := ears(text := node.text("text"))).pattern:
            statement = parse(text)
            if not model:
                cues = ", ".join(f"'{c.keyword}'" for c in statement.conditions) or "no condition"
                labelling.guess("pattern", at, form.pattern, cues, form.score)
            found |= {
                "conditions": _packed(statement.conditions),
                "actor": statement.actor,
                "modality": statement.modality,
                "negated": statement.negated,
                "action": statement.action,
                "object": statement.object,
                "quantities": _packed(statement.quantities),
                "conforms": form.conforms,
                "departure": form.why,
                "suggestion": form.suggestion,
                "faults": _packed(faults(text)),
            }
            counts.update(name for name in ("conforms", "suggestion", "faults") if found[name])
        add_reading(batch, "classify", node, found)
    return counts


def _packed(records: Sequence[object]) -> str:
    return orjson.dumps(records, lambda record: record._asdict()).decode() if records else ""
