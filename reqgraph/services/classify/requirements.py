"""The service: each requirement's labels, and a reading of its words."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import orjson

from reqgraph.errors import MissingModelError
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Batch, Node, Value
from reqgraph.progress import Progress
from reqgraph.services.cache import Cache
from reqgraph.services.classify.labelling import Labelling, add_reading
from reqgraph.services.classify.models import Chances, predict
from reqgraph.services.classify.qualities import ADAPTER, label_qualities, quality_inputs
from reqgraph.services.service import Options
from reqgraph.services.statement import ears, faults, parse
from reqgraph.services.statement.parsed import parse_ahead
from reqgraph.services.text.encoder import Encoder, pooled, unpack
from reqgraph.services.text.english import is_foreign
from reqgraph.services.text.linear import inputs_of
from reqgraph.services.training.adopted import adopted


def classify(graph: Graph, options: Options, progress: Progress) -> Batch:
    nodes = graph.nodes(kinds=schema_of(graph).kinds("Requirement"))
    batch = Batch()
    labelling = Labelling(graph, nodes, batch)
    labelling.state(labelling.known)
    texts = [node.text("text") for node in nodes]
    encoder = Encoder(options.cache, progress)
    try:
        foreign = _predict(labelling, texts, encoder, options.folder, cached_only=False)
    except MissingModelError as error:
        if options.named:
            raise
        batch.notes.append(f"New texts have no type, quality or intent. {error}")
        foreign = _predict(labelling, texts, encoder, None, cached_only=True)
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
    labelling: Labelling,
    texts: list[str],
    encoder: Encoder,
    folder: Path | None,
    *,
    cached_only: bool,
) -> set[int]:
    """Returns the places of the texts that are not in English."""
    plain = encoder.apply("pooled", pooled, texts, cached_only=cached_only)
    encoded = [at for at, result in enumerate(plain) if result]
    strange = unpack([plain[at] for at in encoded])[1]
    foreign = {
        at for at, share in zip(encoded, strange, strict=True) if is_foreign(texts[at], share)
    }
    english = [at for at in encoded if at not in foreign]
    results = encoder.apply(
        "pooled", pooled, [texts[at] for at in english], ADAPTER, cached_only=cached_only
    )
    adapted = {at: result for at, result in zip(english, results, strict=True) if result}
    if places := list(adapted):
        texts = [texts[at] for at in places]
        inputs = inputs_of(texts, unpack([plain[at] for at in places])[0])
        both = quality_inputs(inputs, unpack(list(adapted.values()))[0])
        label_qualities(labelling, places, texts, both, folder)
        model = predict("intent", inputs, labelling.known_rows("intent", places), folder)
        labelling.choose("intent", places, model(texts, inputs))
    return foreign


def _read(
    batch: Batch, labelling: Labelling, nodes: Sequence[Node], foreign: set[int], options: Options
) -> Counter[str]:
    places = [at for at in range(len(nodes)) if at not in foreign]
    if model := options.folder and adopted(options.folder, "pattern"):
        table = model.chances([nodes[at].text("text") for at in places])
        labelling.choose(
            "pattern", places, Chances(model.classes, table, f"the project's {model.name} model")
        )
    texts = [nodes[at].text("text") for at in places]
    parse_ahead(texts, cache := Cache(options.cache))
    read = dict(zip(places, cache.each("wordings", _wording, texts), strict=True))
    counts: Counter[str] = Counter()
    for at, node in enumerate(nodes):
        found: dict[str, Value] = {"language": "other" if at in foreign else "English"}
        if wording := read.get(at):
            pattern, parts = wording
            if not model:
                labelling.guess("pattern", at, *pattern)
            found |= parts
            counts.update(name for name in ("conforms", "suggestion", "faults") if found[name])
        add_reading(batch, "classify", node, found)
    return counts


def _wording(text: str) -> tuple[tuple[str, str, float], dict[str, Value]] | None:
    """The pattern with its evidence and score, and the properties of the reading."""
    if not (form := ears(text)).pattern:
        return None
    statement = parse(text)
    cues = ", ".join(f"'{c.keyword}'" for c in statement.conditions) or "no condition"
    return (form.pattern, cues, form.score), {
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


def _packed(records: Sequence[object]) -> str:
    return orjson.dumps(records, lambda record: record._asdict()).decode() if records else ""
