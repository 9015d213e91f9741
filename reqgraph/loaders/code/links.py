"""Which units use and extend which. A name that could mean two things links to neither."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from reqgraph.loaders.code.modules import Modules, home
from reqgraph.loaders.code.outline import Name, Reference, Unit
from reqgraph.loaders.code.syntax import words_of
from reqgraph.loaders.code.units import SourceFile

# Index files that pass a name on can form a circle; real ones are one or two deep.
_MOST_REEXPORTS = 3


class Symbol(NamedTuple):
    """A class, a function or a module, by the unit that holds it."""

    kind: str
    file: SourceFile
    unit: Unit
    public: bool = True


class Found(NamedTuple):
    """`rest` is the part of the name that lies within the symbol."""

    symbols: Sequence[Symbol] = ()
    rest: Name = ()


@dataclass
class View:
    """What a file's imports let it see. A name bound to None comes from outside the tree."""

    bound: dict[Name, Name | None] = field(default_factory=dict)
    opened: list[Name] = field(default_factory=list)
    opens_outside: bool = False
    files: dict[SourceFile, None] = field(default_factory=dict)


def links(
    files: list[SourceFile],
    wanted: Collection[SourceFile],
    root: str,
    import_paths: Mapping[str, Name],
) -> Iterator[tuple[Unit, str, Unit]]:
    """The links that start in the `wanted` ones among the files."""
    for family in dict.fromkeys(file.language.family for file in wanted):
        members = [file for file in files if file.language.family == family]
        names = Names(members, Modules(members, root, import_paths))
        for file in (file for file in wanted if file.language.family == family):
            for unit in file.units:
                if unit.inner:
                    yield unit, "definedIn", file.units[0]
                for target, relation in names.targets(file, unit).items():
                    if target is not unit:
                        yield unit, relation, target


class Names:
    """The symbols of one language family, and each file's view of them."""

    def __init__(self, files: list[SourceFile], modules: Modules) -> None:
        self._full: defaultdict[Name, list[Symbol]] = defaultdict(list)
        self._simple: defaultdict[str, list[Symbol]] = defaultdict(list)
        for file in files:
            for name, symbol in _symbols(file):
                self._full[name].append(symbol)
                if symbol.kind == "class" and len(symbol.unit.inner) == 1 and not file.isolated:
                    self._simple[name[-1]].append(symbol)
        self._packages = {name[:size] for name in self._full for size in range(len(name) + 1)}
        self._words = {word for name in self._full for word in name}
        self._view = cache(partial(self._read_view, modules=modules))

    def targets(self, file: SourceFile, unit: Unit) -> dict[Unit, str]:
        view = self._view(file)
        targets = {other.units[0]: "uses" for other in (() if unit.inner else view.files)}
        aliases = {name[0] for name in view.bound if name}
        for reference in unit.references:
            if (head := reference.name[0]) not in self._words and head not in aliases:
                continue
            found = self._resolve(file, unit, reference)
            if found.symbols and (symbol := self._pick(file, found.symbols)):
                inherits = reference.field == "inheritance" and symbol.kind == "class"
                if inherits and unit.inner and not found.rest:
                    targets[symbol.unit] = "extends"
                targets.setdefault(symbol.unit, "uses")
        return targets

    def _read_view(self, file: SourceFile, modules: Modules) -> View:
        view = View()
        for used in file.imports:
            if used.kind == "module" and file.language.imports == "include":
                headers = [Symbol("", f, f.units[0]) for f in modules.included(file, used.module)]
                if header := _only(file, headers):
                    view.files[header.file] = None
                continue
            name = modules.find(file, used)
            if name is not None:
                name += words_of(used.name)
                if symbol := _only(file, self._look((), name, modules=True).symbols):
                    view.files[symbol.file] = None
            if used.kind == "all" and name is not None and name in self._packages:
                view.opened.append(name)
            elif used.kind == "all":
                view.opens_outside = True
            elif used.alias or used.name or used.kind == "symbol":
                alias = words_of(used.alias or used.name) or words_of(used.module)[-1:]
                view.bound[alias] = name
        return view

    def _resolve(self, file: SourceFile, unit: Unit, reference: Reference) -> Found:
        role, name, package, member = reference
        head, here, view = name[0], home(file, package), self._view(file)
        for size in range(len(unit.inner), -1, -1):
            found = self._look(here + unit.inner[:size], name)
            if own := [symbol for symbol in found.symbols if symbol.file is file]:
                return Found(own, found.rest)
        if (bound := self._bound(view, name)) is not None:
            return bound
        if member and not file.isolated:
            return Found()
        if role == "access" and len(name) == 1:
            return Found()
        if (found := self._visible(file, here, reference)).symbols:
            return found
        if file.isolated or view.opens_outside or head in file.language.builtins.split():
            return Found()
        return Found(self._simple.get(head, ()), name[1:])

    def _visible(self, file: SourceFile, here: Name, reference: Reference) -> Found:
        """Looks in the own package, those around it, those opened, and last from the top."""
        tiers = [[here]]
        if file.language.nested_packages:
            tiers += [[here[:size]] for size in reversed(range(len(here)))]
        tiers.append(self._view(file).opened)
        if len(reference.name) > 1 and not file.isolated:
            tiers.append([()])
        for places in tiers:
            hits = {
                symbol: found.rest
                for found in (self._look(place, reference.name) for place in places)
                for symbol in found.symbols
                if symbol.kind == "class"
                or (symbol.public and reference.field == "call" and not found.rest)
            }
            if hits:
                return Found(list(hits), max(hits.values()))
        return Found()

    def _bound(self, view: View, name: Name, hops: int = 0) -> Found | None:
        """What `name` means through an explicit import, or None if no import covers it."""
        size = next((size for size in range(len(name), 0, -1) if name[:size] in view.bound), 0)
        if not size:
            return None
        if (full := view.bound[name[:size]]) is None:
            return Found()
        found = self._look((), full + name[size:], modules=True)
        if not found.symbols or found.symbols[0].kind != "module":
            return found
        # A module that exports one class is imported under that class's name.
        deeper = [self._look(full, name[size - 1 :])]
        if found.rest and hops < _MOST_REEXPORTS:
            index = self._view(found.symbols[0].file)
            deeper.append(self._bound(index, found.rest, hops + 1) or Found())
            deeper += [self._look(place, found.rest) for place in index.opened]
        return next((inside for inside in deeper if inside.symbols), found)

    def _look(self, place: Name, name: Name, modules: bool = False) -> Found:
        """The symbols that the longest start of `name` denotes in `place`."""
        for size in range(len(name), -1 if modules else 0, -1):
            symbols = self._full.get(place + name[:size])
            if symbols and (kept := [s for s in symbols if modules or s.kind != "module"]):
                return Found(kept, name[size:])
        return Found()

    def _pick(self, file: SourceFile, symbols: Sequence[Symbol]) -> Symbol | None:
        included = self._view(file).files if file.language.imports == "include" else {}
        for near in (
            [symbol for symbol in symbols if symbol.file is file],
            [symbol for symbol in symbols if symbol.file in included],
            [symbol for symbol in symbols if symbol.file.folder == file.folder],
        ):
            if near:
                return _only(file, near)
        return _only(file, symbols)


def _symbols(file: SourceFile) -> Iterator[tuple[Name, Symbol]]:
    whole, *classes = file.units
    if file.language.imports in ("module", "path"):
        yield home(file, ()), Symbol("module", file, whole)
    for unit in classes:
        yield home(file, unit.package) + unit.inner, Symbol("class", file, unit)
    for (package, name), public in file.functions.items():
        yield (*home(file, package), name), Symbol("function", file, whole, public)


def _only(file: SourceFile, symbols: Sequence[Symbol]) -> Symbol | None:
    """Tests often define stand-ins under real names, and production code never means those."""
    symbols = [symbol for symbol in symbols if file.test or not symbol.file.test]
    return symbols[0] if len(symbols) == 1 else None
