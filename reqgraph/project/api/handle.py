"""What every method of `Project` works on."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self

from reqgraph.kg.store import Graph, Store, T
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.project.accounts import Accounts
from reqgraph.project.deciding import (
    login_name,
)

if TYPE_CHECKING:
    from reqgraph.kg.query.pool import Workers
    from reqgraph.project.curating import Curation
    from reqgraph.project.teaching.consulting import Consultation

Location = str | os.PathLike[str]
Arguments = ParamSpec("Arguments")


class Handle:
    def __init__(
        self,
        folder: Location = ".reqgraph",
        *,
        user: str | None = None,
        root: Location | None = None,
    ) -> None:
        self.folder = Path(folder).absolute()
        self.root = Path(root).resolve() if root else self.folder.resolve().parent
        self.user = user
        self.server = configured_server()
        self._store: Store = open_store(self.folder, self.server)
        self._workers: Workers | None = None

    @property
    def ontology(self) -> "Curation":
        from reqgraph.project.curating import Curation

        return Curation(self._store, self.root, self._by)

    @property
    def llm(self) -> "Consultation":
        from reqgraph.project.teaching.consulting import Consultation

        return Consultation(self._store, self.folder)

    @property
    def users(self) -> Accounts:
        return Accounts(self.folder)

    def exists(self) -> bool:
        return self._store.exists()

    def as_user(self, name: str) -> Self:
        """The same project, with decisions made in another name."""
        other = copy(self)
        other.user = name
        return other

    @contextmanager
    def resident(self) -> Iterator[Self]:
        """The same project for a program that stays up. It keeps the graph in memory and the query
        engines running, and still sees what others write. Callers must not change its results."""
        from reqgraph.kg.mirror import Mirror
        from reqgraph.kg.query.pool import Workers

        kept = copy(self)
        with closing(Workers(self.folder, self.server)) as workers:
            kept._store, kept._workers = Mirror(self._store), workers
            yield kept

    def read(
        self,
        view: Callable[Concatenate[Graph, Arguments], T],
        /,
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> T:
        """For the faces: apply a function that only reads to one state of the graph."""
        return self._store.read(lambda graph: view(graph, *arguments, **options))

    def _by(self) -> str:
        return self.user or login_name()
