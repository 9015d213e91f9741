"""Latent semantic indexing with a formal context, after YamenTrace (doi:10.12785/ijcds/140123)."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.linalg import svds

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch, Claim, wording
from reqgraph.ontology.document import Field
from reqgraph.progress import Progress
from reqgraph.services.poset.concepts import add_poset
from reqgraph.services.service import Options
from reqgraph.services.text.vectors import Array, Matrix, Vocabulary
from reqgraph.services.trace.corpus import read_corpus
from reqgraph.services.trace.evidence import Words

THRESHOLD = 0.70
TOPICS = 6  # as in the paper's worked example
MOST_LINKS = 100_000
NOT_IN_CLASS_DOCUMENTS: tuple[Field, ...] = ("type", "string")


def propose(graph: Graph, options: Options, progress: Progress) -> Batch:
    corpus, batch = read_corpus(graph), Batch()
    terms, requirements = corpus.terms, corpus.requirements
    rejected = {(link.source, link.target) for link in corpus.settled if link.status == "rejected"}
    for done, (relation, files) in enumerate(corpus.pools.items()):
        progress("Indexing", done, len(corpus.pools))
        units = [
            unit._replace(without=NOT_IN_CLASS_DOCUMENTS) for file in files for unit in file.targets
        ]
        texts = [[t for e in u.entries for t in terms.of(e.text) * e.times] for u in units]
        vocabulary = Vocabulary(texts)
        queries = vocabulary.counts([terms.of(wording(r)) for r in requirements])
        rows = _similar(similarities(vocabulary.counts(texts), queries, options.topics or TOPICS))
        linked = {column for similar in rows for column, _ in similar}
        words = {column: Words(units[column], terms) for column in linked}
        links = []
        for requirement, similar in zip(requirements, rows, strict=True):
            spellings = terms.spellings(wording(requirement))
            for column, cosine in similar:
                target, score = units[column].node.uri, round(cosine, 3)
                reasons = words[column].explain(dict.fromkeys(spellings, 1.0), spellings)
                evidence = "; ".join([f"cosine {score:.2f} in topic space", *reasons])
                if (requirement.uri, target) not in rejected:
                    links.append(Claim(requirement.uri, relation, target, evidence, score))
        batch.links += links
        if relation == "implementedBy":
            context = [(link.source, link.target) for link in links]
            add_poset(batch, "trace", "lsi", requirements, [unit.node for unit in units], context)
    progress("Indexing", len(corpus.pools), len(corpus.pools))
    return batch


def similarities(documents: Matrix, queries: Matrix, topics: int) -> Iterator[Array]:
    """Each query's cosine with every document, once folded into the first `topics` topics."""
    counts = documents.astype(float)
    if topics < min(counts.shape) and counts.nnz:
        left, strengths, right = svds(counts, topics, rng=0)
    else:
        left, strengths, right = np.linalg.svd(counts.toarray(), full_matrices=False)
    real = strengths > 1e-6 * strengths.max(initial=0)
    points = _directions(left[:, real])
    return (points @ query for query in _directions(queries @ right[real].T / strengths[real]))


def is_similar(cosines: Array) -> Array:
    """The paper's step from the similarity matrix to the formal context."""
    return cosines >= THRESHOLD


def _similar(rows: Iterator[Array]) -> list[list[tuple[int, float]]]:
    """Few topics make a good share of all pairs similar, which a large project cannot hold."""
    found, total = [], 0
    for cosines in rows:
        columns = np.flatnonzero(is_similar(cosines))
        found.append(list(zip(columns.tolist(), cosines[columns].tolist(), strict=True)))
        if (total := total + len(columns)) > MOST_LINKS:
            raise ReqgraphError(f"LSI finds over {MOST_LINKS:,} links here. Raise --topics.")
    return found


def _directions(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 1e-9, vectors / (lengths + 1e-30), 0)
