"""`make check` passes on the tree itself. This shows that it can fail."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_check_fails_when_a_linked_file_is_gone(tmp_path):
    for folder in ("spec", "reqgraph", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.pyc"))
    (tmp_path / "tests/loaders/test_document_pdf.py").unlink()  # RG-2 has other tests too
    command = ["bash", tmp_path / "spec/check", sys.executable, "-m", "reqgraph"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert "No link is made: nothing is called tests/loaders/test_document_pdf.py" in done.stdout
    assert "Failed: 1 error " in done.stdout
    assert not list(tmp_path.glob(".spec-*"))
