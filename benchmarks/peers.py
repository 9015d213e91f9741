"""Time import and report beside StrictDoc and sphinx-needs, on the same linked requirements.

    python benchmarks/peers.py DATA_FOLDER PEERS_BIN [REQUIREMENTS]

PEERS_BIN is the `bin` of an environment with `strictdoc` and `sphinx-needs`. Each tool reads the
requirements in its own format, 100 to a document, and writes its trace report from nothing.
Memory is the peak of the largest process.
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from inputs import requirement_rows, write_table
from timing import REQGRAPH, timed

DOCUMENT, RUNS = 100, 5


def plain(text):
    """Both peers read reStructuredText, in which these signs would be errors."""
    return "Then " + text.translate(dict.fromkeys(map(ord, "*`|_\\"), " ")).strip(": ")


def strictdoc(folder, documents, programs):
    for number, rows in enumerate(documents):
        parts = [f"[DOCUMENT]\nTITLE: Part {number}\n"]
        for key, text, _, _, *links in rows:
            parent = "".join(f"RELATIONS:\n- TYPE: Parent\n  VALUE: {k}\n" for k in links if k)
            parts.append(f"[REQUIREMENT]\nUID: {key}\nSTATEMENT: >>>\n{text}\n<<<\n{parent}")
        (folder / f"part{number}.sdoc").write_text("\n".join(parts), "utf-8")
    return timed([programs / "strictdoc", "export", "."], folder)


def sphinx_needs(folder, documents, programs):
    (folder / "conf.py").write_text('extensions = ["sphinx_needs"]\nneeds_id_regex = ".+"\n')
    table = ".. needtable::\n   :columns: id;title;outgoing;incoming\n"
    (folder / "index.rst").write_text(
        f"Trace\n=====\n\n.. toctree::\n   :glob:\n\n   p*\n\n{table}"
    )
    for number, rows in enumerate(documents):
        parts = [f"Part {number}\n==========\n"]
        for key, text, _, _, *links in rows:
            parts.append(
                f".. req:: {key}\n   :id: {key}\n   :links: {''.join(links)}\n\n   {text}\n"
            )
        (folder / f"part{number}.rst").write_text("\n".join(parts), "utf-8")
    return timed([programs / "sphinx-build", "-q", "-j", "auto", ".", "out"], folder)


def main(data, programs, count="5000"):
    head, *rows = requirement_rows(data, int(count))
    rows = [(key, plain(text), *rest) for key, text, *rest in rows]
    documents = [rows[start : start + DOCUMENT] for start in range(0, len(rows), DOCUMENT)]
    runs = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as scratch:
            write_table(f"{scratch}/all.csv", [head, *rows])
            both = [REQGRAPH, "import", "all.csv"], [REQGRAPH, "report", "report.html"]
            seconds, megabytes = zip(*(timed(command, scratch) for command in both), strict=True)
            runs.append((sum(seconds), max(megabytes)))
    ours, megabytes = map(median, zip(*runs, strict=True))
    print(f"{'reqgraph':14}{ours:7.2f} s{megabytes:6.0f} MB", flush=True)
    for peer in (strictdoc, sphinx_needs):
        with tempfile.TemporaryDirectory() as scratch:
            seconds, megabytes = peer(Path(scratch), documents, Path(programs).absolute())
        print(f"{peer.__name__:14}{seconds:7.2f} s{megabytes:6.0f} MB{seconds / ours:6.1f} times")


if __name__ == "__main__":
    os.environ.pop("REQGRAPH_NEO4J_URI", None)  # never in someone's database
    main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else sys.exit(__doc__)
