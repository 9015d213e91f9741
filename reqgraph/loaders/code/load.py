"""A source tree in, a Batch out. The parser is loaded only if the cache lacks something."""

from collections import Counter
from contextlib import closing
from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.cache import Cache, content_key, key_of
from reqgraph.loaders.code.languages import languages
from reqgraph.loaders.code.parsed import MEGABYTES, Parsed, unpacked
from reqgraph.loaders.code.walk import Listing, list_sources
from reqgraph.ontology.batch import Batch, Claim
from reqgraph.progress import Progress, silent


def load_code(
    path: Path, source: str, progress: Progress = silent, cache: Cache | None = None
) -> Batch:
    """The files and classes of a folder or of one source file, and the links between them."""
    listing = list_sources(path)
    if not listing.sources:
        names = ", ".join(dict.fromkeys(language.name for language in languages()))
        raise ReqgraphError(
            f"No source code was found in {path}. The languages read are {names}. "
            "To import tables or documents, name the files."
        )
    cache = cache or Cache()
    parsed = _parsed(listing, source, progress, cache)
    files = [file for file in parsed if file.nodes]
    return Batch(
        nodes=[node for file in files for node in file.nodes],
        links=_links(files, listing.root, source, cache),
        mentions=[mention for file in files for mention in file.mentions],
        problems=listing.problems + [problem for file in parsed for problem in file.problems],
        notes=[_summary(files, listing)],
        read=len(parsed),
    )


def _parsed(listing: Listing, source: str, progress: Progress, cache: Cache) -> list[Parsed]:
    root, total = listing.root, len(listing.sources)

    def key(name: str) -> str:
        return content_key(root / name, root.name, name, source, megabytes=MEGABYTES)

    keys = {name: key(name) for name in listing.sources}
    files = {name: unpacked(kept) for name in keys if (kept := cache.get(keys[name]))}
    progress("Reading code", len(files), total)
    if missing := [name for name in keys if name not in files]:
        from reqgraph.loaders.code.workers import parse_files

        with closing(parse_files(root, missing, source)) as parsed:
            for name, file in zip(missing, parsed, strict=True):
                files[name] = file
                # A failure to read may pass, and the file may have been saved meanwhile.
                if file.nodes and keys[name] and keys[name] == key(name):
                    cache.put(keys[name], file)
                progress("Reading code", len(files), total)
    return [files[name] for name in keys]


def _links(files: list[Parsed], root: Path, source: str, cache: Cache) -> list[Claim]:
    """A file's links follow from its own references and from every file's surface."""
    paths = {}
    if packaged := [(file.nodes[0].id, file.manifest) for file in files if file.manifest]:
        from reqgraph.loaders.code.modules import import_paths

        paths = import_paths(root, packaged)
    tree = key_of([source, root.name, ascii(paths), *(file.surface for file in files)])
    keys = [key_of([tree, file.nodes[0].id, file.references]) for file in files]
    if wanted := [at for at, key in enumerate(keys) if cache.get(key) is None]:
        from reqgraph.loaders.code.surface import links_from

        for at, claims in links_from(wanted, files, root.name, paths).items():
            cache.put(keys[at], claims)
    return [Claim._make(claim) for key in keys for claim in cache.get(key)]


def _summary(files: list[Parsed], listing: Listing) -> str:
    wholes = [file.nodes[0] for file in files]
    counts = Counter(node.text("language") for node in wholes).most_common()
    read = ", ".join(f"{name} {count}" for name, count in counts) or "none"
    tests = sum(bool(node.properties["test"]) for node in wholes)
    return (
        f"Source files: {read}; tests among them: {tests}. "
        f"Passed over: {listing.other_formats} in other formats, "
        f"{listing.passed_over} ignored files or folders."
    )
