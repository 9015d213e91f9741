import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from reqgraph import Project
from reqgraph.demo import build_demo

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI nothing may be missing, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in ("REQGRAPH_PROJECT", "REQGRAPH_USER"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def project(tmp_path):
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
    build_demo(folder)
    return folder


@pytest.fixture
def demo(built_demo, project, tmp_path):
    """A copy of the demo to change freely, with its files in `tmp_path`."""
    shutil.copytree(built_demo, tmp_path, dirs_exist_ok=True)
    return project


@pytest.fixture
def run(tmp_path):
    """Run the real command in `tmp_path`, and insist on its exit status."""

    def run(*arguments, status=0, keys=""):
        command = [sys.executable, "-m", "reqgraph", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, input=keys, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
