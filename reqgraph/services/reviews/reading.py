"""Each review's intent, sentiment and features, and the sentences that ask for something."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson

from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch, Claim, Node, Value
from reqgraph.services.cache import Cache
from reqgraph.services.classify.labelling import Labelling, add_reading
from reqgraph.services.classify.models import Chances, model_files, own_model, shipped_model
from reqgraph.services.reviews.sentences import read_sentences
from reqgraph.services.reviews.wording import stems_of
from reqgraph.services.service import Options
from reqgraph.services.text.encoder import Encoder
from reqgraph.services.text.english import is_foreign
from reqgraph.services.text.linear import shipped
from reqgraph.services.text.vectors import Array

TASK = "review-intent"
REQUESTS = ("feature", "enhancement")
COPIED = 8  # words from which a second review with the same text is a copy, not a coincidence
# A sentence's chance of being a report or a wish, at which it counts in a review that is one, and
# in a review that as a whole is not.
ASKS, SURELY_ASKS = 0.5, 0.8
PLEASED = 0.7  # a sentence's chance of being positive, from which it needs a word of wishing
AMBIENT = 0.05  # share of the sentences that ask for nothing
WISH = re.compile(r"(?i)\b(add|could|hope|if|lack|miss|need|please|pls|should|want|wish|would)")


class Read(NamedTuple):
    """The informative sentences: from `texts` to `chances`, each field has an entry for each.

    `reviews` has the places of those that it stands in, and `chances` a column for each of
    `intents`. `nodes` and `links` are the fields of the reviews' readings and labels.
    """

    texts: list[str]
    reviews: list[list[int]]
    features: list[list[str]]
    vectors: Array
    chances: Array
    intents: list[str]
    ambient: list[str]
    counts: dict[str, int]
    nodes: Sequence[Sequence[Any]]
    links: Sequence[Sequence[Any]]

    def chances_of(self, group: Array) -> Chances:
        return Chances(tuple(self.intents), self.chances[group], "")


def read_reviews(
    graph: Graph, nodes: Sequence[Node], batch: Batch, encoder: Encoder, options: Options
) -> Read:
    """Adds the readings and labels to `batch`. None of it depends on the requirements."""
    own = Batch()
    labelling = Labelling(graph, nodes, own)
    read = Cache(options.cache).whole(
        "reviews-read",
        Read,
        lambda: _read(labelling, nodes, own, encoder, options),
        [(node.uri, node.source, node.properties) for node in nodes],
        labelling.said(),
        model_files(TASK, options.folder),
    )
    batch.nodes += map(Node._make, read.nodes)
    batch.links += map(Claim._make, read.links)
    return read


def _read(
    labelling: Labelling, nodes: Sequence[Node], batch: Batch, encoder: Encoder, options: Options
) -> Read:
    texts = ["\n".join(filter(None, (node.text("title"), node.text("text")))) for node in nodes]
    adopted = own_model(TASK, options.folder)  # now, as it was for the cache's key
    sentences = read_sentences(texts, encoder)
    inputs, strange = sentences.of_reviews(texts)
    english = [at for at, text in enumerate(texts) if not is_foreign(text, strange[at])]
    inputs = inputs.rows(np.array(english, int))
    labelling.state(["intent"])
    known = labelling.known_rows("intent", english)
    model = adopted or shipped_model(TASK, inputs, known)
    whole = model([texts[at] for at in english], inputs)
    intents = labelling.choose("intent", english, whole, request_first(whole))
    parts = model(sentences.texts, sentences.inputs)
    asks = (1 - parts.of("other")).tolist()
    feeling = shipped("sentiment")
    moods = feeling.chances(inputs) @ [
        {"negative": -1, "positive": 1}.get(c, 0) for c in feeling.classes
    ]
    positive = feeling.chances(sentences.inputs)[:, feeling.classes.index("positive")]
    pleased = (positive > PLEASED).tolist()
    sentiment = dict(zip(english, moods.round(2).tolist(), strict=True))
    asking: dict[int, list[int]] = {}
    counts: Counter[str] = Counter()
    seen: set[str] = set()
    for at, node in enumerate(nodes):
        found: dict[str, Value] = {"language": "other", "dropped": "language"}
        if at in sentiment:
            words = re.findall(r"\w+", texts[at].lower())
            copy = len(words) >= COPIED and " ".join(words) in seen
            seen.add(" ".join(words))
            stated, other = at in labelling.known["intent"], intents.get(at, "other") == "other"
            stars = float(node.properties.get("rating", 4))
            least = (ASKS if stars <= 3 else SURELY_ASKS) if other else 0
            own = [
                place
                for place in dict.fromkeys(sentences.of[at])
                if asks[place] > least
                and (stars <= 3 or not pleased[place] or WISH.search(sentences.texts[place]))
                and stems_of(sentences.texts[place])
            ]
            best = max((asks[place] for place in own), default=0)
            own = [place for place in own if asks[place] >= min(ASKS, best)]
            own = [] if copy or (stated and other) or len(words) < 2 else own
            for place in own:
                asking.setdefault(place, []).append(at)
            named = dict.fromkeys(
                f for place in sentences.of[at] for f in sentences.features[place]
            )
            found = {
                "language": "English",
                "sentiment": sentiment[at],
                "features": orjson.dumps(list(named)).decode() if named else "",
                "dropped": "duplicate" if copy else "" if own else "noise",
            }
        counts[str(found["dropped"])] += 1
        add_reading(batch, "reviews", node, found)
    places = np.array([*asking], int)
    return Read(
        [sentences.texts[at] for at in asking],
        [*asking.values()],
        [sentences.features[at] for at in asking],
        sentences.inputs.vectors[places],
        parts.table[places],
        [*parts.classes],
        _ambient(sentences.texts, asking),
        counts,
        batch.nodes,
        batch.links,
    )


def _ambient(sentences: Sequence[str], asking: Container[int]) -> list[str]:
    """Words such as the app's name, which praise uses as much as complaints do."""
    shares = []
    for asks in (False, True):
        texts = [text for at, text in enumerate(sentences) if (at in asking) == asks]
        texts = texts[:: len(texts) // 2_000 + 1]
        counts = Counter(stem for text in texts for stem in stems_of(text))
        shares.append({stem: n / len(texts) for stem, n in counts.items() if asks or n > 10})
    praise, complaints = shares
    return sorted(s for s, share in praise.items() if share > max(AMBIENT, complaints.get(s, 0)))


def request_first(chances: Chances) -> Array:
    """For choosing: a request wins if its two kinds together outweigh the other intents."""
    kinds = np.isin(chances.classes, REQUESTS)
    ranks: Array = chances.table.copy()
    ranks[:, kinds] = ranks[:, kinds].sum(axis=1, keepdims=True) + ranks[:, kinds] / 1000
    return ranks
