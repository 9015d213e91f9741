"""The requirements and one pool of files, as matrices over their terms."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reqgraph.ontology.batch import wording
from reqgraph.services.cache import Cache
from reqgraph.services.ranking.labels import link_cells, read_labels
from reqgraph.services.text.terms import Terms
from reqgraph.services.text.vectors import Array, Matrix, Vocabulary, rarity, unit
from reqgraph.services.trace.corpus import Corpus, File


class _Counted(NamedTuple):
    """What the code alone gives. `cells`, `columns` and `starts` are a sparse matrix over `terms`.

    It has a row for each file's whole text, then for each one's comments, then for its path with
    its classes, and last for each method. `owners` has the methods' files.
    """

    terms: list[str]
    cells: Array
    columns: Array
    starts: Array
    owners: Array


class Pool:
    """`asked` and `whole` count the terms of each requirement and of each file. `comments`,
    `paths` and `methods` are weighted rows; `owners` has the file of each method."""

    def __init__(self, corpus: Corpus, files: list[File], cache: Cache | None = None) -> None:
        self.corpus, self.files, of, size = corpus, files, corpus.terms.of, len(files)
        self.names = [of(PurePosixPath(file.path).stem) for file in files]
        asked = [of(wording(requirement)) for requirement in corpus.requirements]
        code = (cache or Cache()).whole(
            "test-terms" if files[0].units[0].node.properties.get("test") else "code-terms",
            _Counted,
            lambda: _count(files, self.names, corpus.terms),
            [(file.path, [u.node.text("document") for u in file.units]) for file in files],
            corpus.terms.language,
        )
        counts = sparse.csr_array(code[1:4], shape=(len(code.starts) - 1, len(code.terms)))
        written = [code.terms[at] for at in np.flatnonzero(counts[:size].sum(axis=0)).tolist()]
        self.vocabulary = Vocabulary([*asked, written])
        counts = self.vocabulary.adopt(counts, code.terms)
        self.asked, self.whole = self.vocabulary.counts(asked), counts[:size]
        self.rarity = rarity(self.whole)
        self.comments, self.paths, self.methods = (
            unit(rows, self.rarity)
            for rows in (counts[size : 2 * size], counts[2 * size : 3 * size], counts[3 * size :])
        )
        self.owners = code.owners
        # A word that no file has says nothing about which file is meant.
        self.salience = rarity(self.asked) * (self.whole.sum(axis=0) > 0)
        self.queries = unit(self.asked, self.salience)
        file_of = {u.node.uri: at for at, file in enumerate(files) for u in file.units}
        row_of = {node.uri: at for at, node in enumerate(corpus.requirements)}
        self.labels = read_labels(corpus.settled, row_of, file_of, (len(row_of), len(files)))
        uses = link_cells(corpus.references, file_of, file_of, (len(files), len(files)))
        self.uses = sparse.triu(uses, 1, "csr") + sparse.tril(uses, -1, "csr")

    def documents(self, documents: Sequence[Sequence[str]]) -> Matrix:
        return unit(self.vocabulary.counts(documents), self.rarity)


def _count(files: Sequence[File], names: Sequence[list[str]], terms: Terms) -> _Counted:
    of, whole, comments, paths, methods, owners = terms.of, [], [], [], [], []
    for at, (file, name) in enumerate(zip(files, names, strict=True)):
        entries = [*file.entries]
        whole.append(name + [term for e in entries for term in of(e.text) * e.times])
        comments.append([term for e in entries if e.field == "comment" for term in of(e.text)])
        declared = [term for e in entries if e.field in ("class", "package") for term in of(e.text)]
        paths.append(of(file.path.rpartition(".")[0]) + declared)
        methods += (own := [of(e.text) for e in entries if e.field == "method"])
        owners += [at] * len(own)
    vocabulary = Vocabulary([*whole, *paths])
    counts = vocabulary.counts([*whole, *comments, *paths, *methods])
    return _Counted(
        vocabulary.terms, counts.data, counts.indices, counts.indptr, np.array(owners, np.int64)
    )
