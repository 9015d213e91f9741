"""Which part of the tree an import names, for each kind of import."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.code.languages import is_source_file
from reqgraph.loaders.code.outline import Name
from reqgraph.loaders.code.syntax import Import, words_of
from reqgraph.loaders.code.units import SourceFile, module_name
from reqgraph.loaders.files import read_text


def home(file: SourceFile, package: Name) -> Name:
    """The name under which importers find what the file defines in `package`."""
    if file.language.imports in ("module", "path"):
        return file.module
    if file.language.imports == "folder":
        return file.folder
    return package


class Modules:
    """The importable names of one language family's files. `root` is their folder's name."""

    def __init__(
        self, files: list[SourceFile], root: str, import_paths: Mapping[str, Name]
    ) -> None:
        self._homes = {home(file, ()) for file in files}
        self._with_index = {f.folder for f in files if f.path.stem == f.language.index}
        self._import_paths = import_paths
        imported = {used.module for file in files for used in file.imports}
        self._qualifiers = {word for module in imported for word in module.split(".")[:-1]}
        self._ending: defaultdict[Name, list[SourceFile]] = defaultdict(list)
        for file in files:
            by_path = file.language.imports == "include"
            parts = (root, *(file.path.parts if by_path else home(file, ())))
            for start in range(len(parts)):
                self._ending[parts[start:]].append(file)

    def find(self, file: SourceFile, used: Import) -> Name | None:
        """The home that `used.module` stands for, or None if it is known to be elsewhere."""
        match file.language.imports:
            case "module":
                return self._dotted(file, used)
            case "path":
                return self._relative(file, used.module)
            case "folder":
                parts = used.module.split("/")
                endings = (".../" + "/".join(parts[start:]) for start in range(len(parts)))
                known = self._import_paths
                return next((known[p] for p in (used.module, *endings) if p in known), None)
            case _:
                return words_of(used.module)

    def included(self, file: SourceFile, header: str) -> list[SourceFile]:
        """The files that an #include may mean. A bare <name.h> is the system's."""
        parts = _joined(PurePosixPath(), header.strip("<>"))
        if header.startswith("<") and (len(parts) < 2 or parts[0] == "sys"):
            return []
        beside = _joined(file.path.parent, header)
        exact = [other for other in self._ending.get(beside, ()) if other.path.parts == beside]
        return exact or self._ending.get(parts, [])

    def _relative(self, file: SourceFile, module: str) -> Name | None:
        if not module.startswith("."):
            return None
        path = PurePosixPath(*_joined(file.path.parent, module))
        name = module_name(path, file.language) if is_source_file(path) else path.parts
        name = name[:-1] if name[-1:] == (file.language.index,) else name
        return name if name in self._homes else None

    def _dotted(self, file: SourceFile, used: Import) -> Name | None:
        words, folder = words_of(used.module), file.folder
        if dots := len(used.module) - len(used.module.lstrip(".")):
            above = len(folder) - dots + 1
            return folder[:above] + words if above >= 0 else None
        if not words or words[0] in sys.stdlib_module_names:
            return None
        # A folder without an index file is found only through a module in it.
        for wanted in ((*words, used.name), words):
            near, far = [], []
            for other in self._ending.get(wanted, ()):
                name = home(other, ())
                top, found = name[: -len(wanted)], name[: len(name) - len(wanted) + len(words)]
                if top and (top in self._with_index or top[-1] in self._qualifiers):
                    continue
                if folder[: len(top)] == top:
                    near.append(found)
                elif len(wanted) > 1 or name in self._with_index or top == ("src",):
                    far.append(found)
            if near or len(far) == 1:
                return max(near or far, key=len)
        return None


def _joined(folder: PurePosixPath, path: str) -> Name:
    return PurePosixPath(posixpath.normpath(folder / path.replace("\\", "/"))).parts


def import_paths(root: Path, files: Iterable[tuple[str, str]]) -> dict[str, Name]:
    """The folder that each import path means. `files` are paths, each with its manifest's name."""
    folders = {(PurePosixPath(path).parts[:-1], manifest) for path, manifest in files}
    return {
        _import_path(root.joinpath(*folder), root, manifest): folder
        for folder, manifest in sorted(folders)
    }


def _import_path(folder: Path, root: Path, manifest: str) -> str:
    """Without a manifest, all that is known is how the path ends."""
    for top in (folder, *folder.parents):
        with suppress(ReqgraphError, OSError):
            text = read_text(top / manifest, 1) if (top / manifest).is_file() else ""
            if module := re.search(r'(?m)^module\s+"?([^\s"]+)', text):
                return "/".join((module[1], *folder.relative_to(top).parts))
    return "/".join(("...", root.name, *folder.relative_to(root).parts))
