import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from reqgraph import ReqgraphError


def test_a_project_from_a_newer_release_is_left_alone(bank, tmp_path):
    with closing(sqlite3.connect(bank.folder / "graph.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ReqgraphError, match=r"format 99.*Upgrade reqgraph"):
        bank.import_(tmp_path / "reqs.csv")


def test_a_damaged_file_is_named(bank):
    (bank.folder / "graph.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(ReqgraphError, match=r"graph\.sqlite"):
        bank.status()


def test_a_process_that_dies_in_a_write_leaves_the_project_as_it_was(bank, write):
    script = """import os, sys, reqgraph
def die(step, done, total):
    if step == "Storing" and done == total:
        os._exit(9)
reqgraph.Project(sys.argv[1]).import_(sys.argv[2], progress=die)"""
    more = write("more.csv", "id,text\nM-1,More.\n")
    assert subprocess.run([sys.executable, "-c", script, bank.folder, more]).returncode == 9
    assert len(bank.requirements()) == 3
    assert bank.import_(more).added == 1
