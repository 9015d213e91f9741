import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from llm_server import ollama, scripted_llm  # noqa: F401
from neo4j_server import Neo4j
from web_server import chromium, page, serve, shared  # noqa: F401

from reqgraph import Project
from reqgraph.demo import build_demo
from reqgraph.errors import MissingModelError
from reqgraph.services.text.encoder import Encoder

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Read before `pytest_configure` clears the environment. `make spacy-model` fills the folder.
SPACY_MODEL = os.environ.get("REQGRAPH_SPACY_MODEL") or next(
    Path(__file__).parents[1].glob(".spacy/**/en_core_web_sm/en_core_web_sm-*"), None
)
REQUIREMENTS = """id,text
R-1,The customer shall sign in with a password.
R-2,The customer shall freeze a card.
R-3,The system shall export a monthly statement.
"""
CODE = {
    "auth/PasswordSignIn.java": "package auth; class PasswordSignIn { void checkPassword() {} }",
    "cards/CardFreezer.java": "package cards; class CardFreezer { void freezeCard() {} }",
    "docs/StatementExport.java": "package docs; class StatementExport { void exportMonthly() {} }",
}


def live_a_little(project, folder):
    """Decide, reword and retire, so that the graph has links in every state."""
    first, second, *_ = project.queue(relation="implementedBy")
    project.approve(first.id)
    project.reject(second.id)
    project.link("PAY-3", "requires", "PAY-2")
    path = folder / "requirements.csv"
    rows = path.read_text().replace("5000 EUR", "6000 EUR").splitlines(keepends=True)
    path.write_text("".join(row for row in rows if not row.startswith("AUTH-2,")))
    project.import_(path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI nothing may be missing, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


def pytest_configure():
    """Tests must never reach the project or the server that a developer works with."""
    for name in [name for name in os.environ if name.startswith("REQGRAPH_")]:
        del os.environ[name]


def pytest_generate_tests(metafunc):
    if "store_kind" in metafunc.fixturenames and metafunc.definition.get_closest_marker(
        "both_stores"
    ):
        metafunc.parametrize("store_kind", ["embedded", "neo4j"], indirect=True)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Neo4j(tmp_path_factory.mktemp("neo4j"))
    yield server
    server.kill()


@pytest.fixture
def store_kind(request, monkeypatch):
    """Embedded, unless the test is marked `neo4j` or `both_stores`."""
    marked = "neo4j" if request.node.get_closest_marker("neo4j") else "embedded"
    if (kind := getattr(request, "param", marked)) == "neo4j":
        request.getfixturevalue("server").start_empty(monkeypatch)
    return kind


@pytest.fixture(scope="session")
def encoder():
    try:
        Encoder().vectors(["a text"])
    except MissingModelError as error:
        pytest.skip(str(error))


@pytest.fixture
def parser(monkeypatch):
    if not SPACY_MODEL:
        pytest.skip("spaCy's model is missing: run `make spacy-model`, or set REQGRAPH_SPACY_MODEL")
    monkeypatch.setenv("REQGRAPH_SPACY_MODEL", str(SPACY_MODEL))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def project(tmp_path, store_kind):
    return Project(tmp_path / ".reqgraph", user="reviewer")


@pytest.fixture
def bank(project, write, tmp_path):
    """Three requirements in reqs.csv and a class for each in src/, not yet analysed."""
    for path, text in CODE.items():
        write(f"src/{path}", text)
    project.import_(write("reqs.csv", REQUIREMENTS), tmp_path / "src")
    return project


@pytest.fixture(scope="session")
def built_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "bank"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("REQGRAPH_NEO4J_URI", raising=False)
        build_demo(folder)
    return folder


@pytest.fixture
def demo(built_demo, project, store_kind, tmp_path):
    """A copy of the demo to change freely, with its files in `tmp_path`."""
    shutil.copytree(built_demo, tmp_path, dirs_exist_ok=True)
    if store_kind == "neo4j":
        project.copy("neo4j")
        shutil.rmtree(project.folder)
    return project


@pytest.fixture
def run(tmp_path):
    """Run the real command in `tmp_path`, and insist on its exit status."""

    def run(*arguments, status=0, keys=""):
        command = [sys.executable, "-m", "reqgraph", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, input=keys, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr and "Warning:" not in done.stderr, done.stderr
        return done

    return run
