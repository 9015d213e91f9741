"""A source file as text, with only what finding links needs of it."""

from collections.abc import Mapping
from itertools import groupby
from operator import attrgetter
from pathlib import PurePosixPath

import orjson

from reqgraph.loaders.cache import packed
from reqgraph.loaders.code.languages import languages
from reqgraph.loaders.code.links import links
from reqgraph.loaders.code.outline import Name, Reference, Unit
from reqgraph.loaders.code.parsed import Parsed
from reqgraph.loaders.code.syntax import Import
from reqgraph.loaders.code.units import SourceFile
from reqgraph.ontology.batch import Claim


def pack_surface(file: SourceFile) -> str:
    head = str(file.path), languages().index(file.language), file.test, file.isolated
    units = [(unit.id, unit.package, unit.inner) for unit in file.units]
    return packed((*head, file.imports, units, list(file.functions.items()))).decode()


def pack_references(file: SourceFile) -> str:
    """For each unit, runs of references that share a package."""
    runs = [
        [
            (package, [(r.field, r.member, *r.name) for r in run])
            for package, run in groupby(unit.references, attrgetter("package"))
        ]
        for unit in file.units
    ]
    return packed(runs).decode()


def links_from(
    wanted: list[int], tree: list[Parsed], root: str, import_paths: Mapping[str, Name]
) -> dict[int, list[Claim]]:
    """The links that start in the files that have the `wanted` places in `tree`."""
    files = [_unpack_surface(parsed.surface) for parsed in tree]
    uris = {
        unit: node.uri
        for file, parsed in zip(files, tree, strict=True)
        for unit, node in zip(file.units, parsed.nodes, strict=True)
    }
    places = {}
    for at in wanted:
        for unit, listed in zip(files[at].units, orjson.loads(tree[at].references), strict=True):
            places[unit] = at
            unit.references = {
                Reference(role, tuple(name), tuple(package), member): None
                for package, run in listed
                for role, member, *name in run
            }
    found: dict[int, list[Claim]] = {at: [] for at in wanted}
    for start, relation, end in links(files, [files[at] for at in wanted], root, import_paths):
        found[places[start]].append(Claim(uris[start], relation, uris[end]))
    return found


def _unpack_surface(surface: str) -> SourceFile:
    path, language, test, isolated, imports, units, functions = orjson.loads(surface)
    return SourceFile(
        PurePosixPath(path),
        languages()[language],
        test,
        isolated,
        list(map(Import._make, imports)),
        [Unit(key, tuple(package), tuple(inner)) for key, package, inner in units],
        {(tuple(package), name): public for (package, name), public in functions},
    )
