"""What is kept between analyses saves work, and never changes a result."""

import csv
import math
import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from reqgraph import Project, sealed
from reqgraph.demo import SOURCES
from reqgraph.services.cache import Cache
from reqgraph.services.ranking import pairs
from reqgraph.services.reviews import needs, reading
from reqgraph.services.text import encoder as encoding
from reqgraph.services.text import shelf
from reqgraph.services.trace import pool

ENDINGS = [" within 3 seconds.", " unless the card is frozen.", " and offer a dark mode."]
MADE = ["Reading", "ProposedRequirement", "OntologyChange", "ComputedRisk"]


def results(project):
    def read(graph):
        links = graph.links(statuses=["proposed", "derived"])
        return graph.nodes(kinds=MADE), [link._replace(run="") for link in links]

    return project.read(read)


def reword(project, path, column, count, chance):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in chance.sample(rows, count):
        row[column] = row[column].rstrip(".") + chance.choice(ENDINGS)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    project.import_(path)


def change_code(project, folder, chance):
    for path in chance.sample(sorted(folder.rglob("*.java")), 3):
        path.write_text(path.read_text() + "\nclass DarkMode { void freezeCard() {} }\n")
    project.import_(folder)


def decide(project, chance):
    for link in chance.sample(project.queue(), 12):
        chance.choice([project.approve, project.reject])(link.id)


def damage(folder, chance):
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        content = bytearray(path.read_bytes())
        for at in chance.sample(range(len(content)), min(20, len(content))):
            content[at] ^= 0x55
        path.write_bytes(chance.choice([content, content, content[: len(content) // 2]]))


@pytest.mark.parametrize("seed", [0, 1])
def test_after_edits_and_decisions_the_result_is_that_with_no_cache(encoder, demo, tmp_path, seed):
    chance = random.Random(seed)
    steps = [
        lambda: reword(demo, tmp_path / "requirements.csv", "Description", 10, chance),
        lambda: reword(demo, tmp_path / "reviews.csv", "content", 10, chance),
        lambda: change_code(demo, tmp_path / "code", chance),
        lambda: decide(demo, chance),
        lambda: demo.label("V-002", intent="other"),
        lambda: demo.reject(demo.show("V-003").labels["intent"].id),
        lambda: damage(demo.folder / "cache", chance),
    ]
    for number, step in enumerate(chance.sample(steps, len(steps))):
        step()
        bare = Project(tmp_path / f"bare{number}")
        # Encoding is slow, so the vectors go only when they may be damaged.
        left = "cache" if step is steps[-1] else "analysis"
        shutil.copytree(demo.folder, bare.folder, ignore=shutil.ignore_patterns(left))
        assert demo.analyze() == bare.analyze()
        assert results(demo) == results(bare)


def test_after_edits_the_result_is_that_of_a_fresh_project(encoder, demo, tmp_path, write):
    chance, fresh = random.Random(2), Project(tmp_path / "fresh")
    for folder in (".reqgraph", "fresh"):  # a fresh project cannot know what was reworded
        write(f"{folder}/settings.toml", "[risk]\nchurn = 0\n")
    before = results(demo)
    reword(demo, tmp_path / "requirements.csv", "Description", 10, chance)
    change_code(demo, tmp_path / "code", chance)
    demo.analyze()
    fresh.import_(*(tmp_path / name for name in SOURCES))
    fresh.analyze()
    assert results(demo) == results(fresh) != before


def test_an_edit_to_requirements_leaves_reviews_and_code_unread(
    encoder, demo, tmp_path, monkeypatch
):
    for module, name in [(reading, "read_sentences"), (needs, "cluster"), (pool, "_count")]:
        monkeypatch.delattr(module, name)
    reword(demo, tmp_path / "requirements.csv", "Description", 10, random.Random(3))
    demo.analyze()
    monkeypatch.delattr(encoding, "token_reader")  # and with nothing new, no model is loaded
    assert not any(done.added for done in demo.analyze())


class Range(NamedTuple):
    words: frozenset[str]
    ends: tuple[float, float]


class Table(NamedTuple):
    name: str | None
    cells: np.ndarray


def test_only_new_items_are_worked_on_and_old_ones_are_dropped(tmp_path, monkeypatch):
    worked = []

    def work(text) -> tuple[Range, ...] | None:
        worked.append(text)
        return (Range(frozenset(text), (0.1, math.inf)),) if text else None

    def new(*texts, setting=1):
        worked.clear()
        return Cache(tmp_path).each("ranges", work, texts, setting), "".join(worked)

    assert new("a", "b", "a", "")[1] == "ab"
    found, done = new("c", "a", "")
    assert done == "c" and found[1:] == [(Range(frozenset("a"), (0.1, math.inf)),), None]
    assert type(found[1][0]) is Range
    assert new("a", "b")[1] == "b"
    assert new("a", "b", setting=2)[1] == "ab"
    monkeypatch.setattr(sealed, "program", lambda: "the next release")
    assert new("a", "b", setting=2)[1] == "ab"


def test_writers_that_share_a_file_each_get_their_own_result(tmp_path):
    def table(number):
        def work():
            return Table(None, np.full(50_000, number))

        return Cache(tmp_path).whole("table", Table, work, number).cells.mean()

    numbers = random.Random(0).choices(range(3), k=200)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(table, numbers)) == numbers
    assert [path.name for path in (tmp_path / "analysis").iterdir()] == ["table"]


def test_a_folder_that_cannot_be_written_costs_only_time(write):
    found = Cache(write("a file", "")).whole("table", Table, lambda: Table("t", np.arange(3)))
    assert (found.name, found.cells.tolist()) == ("t", [0, 1, 2])


def test_the_oldest_vectors_go_and_a_damaged_one_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "MOST_ROWS", 3)
    kept = shelf.Shelf(tmp_path)
    for key in "abcde":
        kept.put({key: key.encode()})
    with closing(sqlite3.connect(tmp_path / "vectors.sqlite")) as db, db:
        db.execute("UPDATE results SET result = zeroblob(5) WHERE key = 'd'")
    assert kept.get(list("abcde")) == {"c": b"c", "e": b"e"}


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 9))
def test_the_nearest_are_the_same_in_blocks_of_any_size(seed, count, rows):
    cells = np.random.default_rng(seed).normal(size=(12, 8)).clip(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs, "BLOCK_ROWS", rows)
        found = pairs.nearest(sparse.eye_array(12, format="csr"), sparse.csr_array(cells), count)
    wanted = [[x if x in sorted(row)[-count:] else 0 for x in row] for row in cells]
    assert found.toarray().tolist() == wanted and found.nnz == np.count_nonzero(wanted)
