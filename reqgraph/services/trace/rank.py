"""The default method: rank files on the shared core, then point at the class that fits best."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

import numpy as np

from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch, Claim, wording
from reqgraph.progress import Progress
from reqgraph.services.cache import Cache
from reqgraph.services.ranking.learning import Candidates, Ranking, load_model, rank
from reqgraph.services.ranking.votes import TELLING_VOTE, best_voter
from reqgraph.services.service import Options
from reqgraph.services.trace.corpus import read_corpus
from reqgraph.services.trace.evidence import Words
from reqgraph.services.trace.features import candidates
from reqgraph.services.trace.pool import Pool

WEIGHTS = Path(__file__).with_name("weights.json")


def propose(graph: Graph, options: Options, progress: Progress) -> Batch:
    progress("Reading the graph", 0, 1)
    corpus, model = read_corpus(graph), load_model(WEIGHTS)
    progress("Reading the graph", 1, 1)
    batch = Batch()
    for relation, files in corpus.pools.items():
        step = "Ranking tests" if relation == "verifiedBy" else "Ranking code"
        progress(step, 0, 4)
        pool = Pool(corpus, files, Cache(options.cache))
        progress(step, 1, 4)
        if found := candidates(pool):
            progress(step, 2, 4)
            ranking = rank(found, pool.labels, model)
            progress(step, 3, 4)
            batch.links += _claims(pool, found, ranking, relation)
        progress(step, 4, 4)
    return batch


def _claims(pool: Pool, found: Candidates, ranking: Ranking, relation: str) -> Iterator[Claim]:
    """A pair for which no reason can be shown is not proposed."""
    terms, requirements = pool.corpus.terms, pool.corpus.requirements
    words_of = cache(lambda column: [Words(u, terms) for u in pool.files[column].targets])
    weighted = pool.queries.multiply(pool.rarity).tocsr()
    for at in np.flatnonzero(ranking.proposed):
        row, column = int(found.pairs.rows[at]), int(found.pairs.columns[at])
        cells = slice(*weighted.indptr[row : row + 2])
        asked = (pool.vocabulary.terms[term] for term in weighted.indices[cells])
        weights = dict(zip(asked, weighted.data[cells].tolist(), strict=True))
        spellings = terms.spellings(wording(requirements[row]))
        best = max(words_of(column), key=lambda words: words.match(weights))
        reasons = best.explain(weights, spellings)
        if named := [t for t in weights if t in pool.names[column] and t not in best.places]:
            quoted = ", ".join(f'"{spellings[term]}"' for term in named)
            reasons.insert(0, f"{quoted} in the name {PurePosixPath(pool.files[column].path).name}")
        voter = best_voter(found.voters, pool.labels, row, column, TELLING_VOTE * bool(reasons))
        if voter is not None:
            reasons.append(f"the similar {requirements[voter].id} is linked to this file")
        if reasons:
            score = min(round(float(ranking.chances[at]), 3), 0.999)
            target = best.unit.node.uri
            yield Claim(requirements[row].uri, relation, target, "; ".join(reasons), score)
