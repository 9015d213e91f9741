"""The requirements and one pool of files, as matrices over their terms."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from scipy import sparse

from reqgraph.ontology.batch import wording
from reqgraph.ontology.document import Field
from reqgraph.services.ranking.labels import link_cells, read_labels
from reqgraph.services.text.vectors import Matrix, Vocabulary, rarity, unit
from reqgraph.services.trace.corpus import Corpus, File


class Pool:
    """`asked` and `whole` count the terms of each requirement and of each file."""

    def __init__(self, corpus: Corpus, files: list[File]) -> None:
        self.corpus, self.files, of = corpus, files, corpus.terms.of
        self.names = [of(PurePosixPath(file.path).stem) for file in files]
        asked = [of(wording(requirement)) for requirement in corpus.requirements]
        whole = [
            name + [term for entry in file.entries for term in of(entry.text) * entry.times]
            for name, file in zip(self.names, files, strict=True)
        ]
        self.vocabulary = Vocabulary([*asked, *whole])
        self.asked, self.whole = map(self.vocabulary.counts, (asked, whole))
        self.rarity = rarity(self.whole)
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

    def field(self, *fields: Field) -> list[list[str]]:
        of = self.corpus.terms.of
        return [[t for e in f.entries if e.field in fields for t in of(e.text)] for f in self.files]
