"""The real `reqgraph serve` on a free loopback port, and the real Chromium."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import httpx
import pytest

from reqgraph import Project

PATIENCE = 90  # seconds; only a test that fails waits so long
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"


class Served:
    def __init__(self, folder, *options):
        self.clients = ExitStack()
        self.folder, self.log = folder, folder.parent / "server.log"
        command = [sys.executable, "-m", "reqgraph", "--project", folder, "serve", "--json"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--port", "0", *options],
                stdout=subprocess.PIPE,
                stderr=log,
                process_group=0,  # as a shell starts it
            )
        started = json.loads(b"".join(self.process.stdout.readline() for _ in range(4)))
        self.url, self.first_token = started["url"], started["token"]

    def token(self, name, role="admin"):
        users = Project(self.folder).users
        known = name in [user.name for user in users.all()]
        return (users.renew(name) if known else users.add(name, role)).token

    def client(self, name=None, role="admin"):
        headers = {"Authorization": f"Bearer {self.token(name, role)}"} if name else {}
        client = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        return self.clients.enter_context(closing(client))

    def stop(self):
        self.clients.close()
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()
        assert "Traceback" not in (log := self.log.read_text()), log


def until(check, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def ended(client, job):
    def check():
        now = client.get(f"/api/jobs/{job['id']}").json()
        return now["state"] not in ("waiting", "running") and now

    return until(check)


def finish(client, kind, **asked):
    """Run a job that must succeed. Gives its result, or its file."""
    started = client.post(f"/api/jobs/{kind}", json=asked)
    assert started.status_code == 202, started.text
    job = ended(client, started.json())
    assert job["state"] == "done", job["error"]
    answer = client.get(f"/api/jobs/{job['id']}/{'file' if job['file'] else 'result'}")
    return answer.content if job["file"] else answer.json()


def upload(client, name, content):
    return client.post("/api/uploads", params={"name": name}, content=content).json()["id"]


def sign_in(page, server, path="/", role="admin"):
    page.goto(f"{server.url}/sign-in#{server.token(role, role)}")
    page.wait_for_selector(".ready .side")
    page.wait_for_load_state()
    assert page.url == f"{server.url}/"
    page.goto(server.url + path)


def settled(page):
    page.wait_for_selector("body.ready:not([aria-busy], :has([aria-disabled]))")


def press(page, key, told=None):
    page.keyboard.press(key)
    settled(page)
    assert (told or "") in page.locator("#toast").text_content()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.fixture
def serve(project, request):
    """Starts a server on the test's project. None may log a failure."""
    servers = []
    tab = "page" in request.fixturenames and request.getfixturevalue("page")

    def start(*options):
        servers.append(Served(project.folder, *options))
        return servers[-1]

    yield start
    if tab:  # a page that is still loading its scripts would log the server's end as an error
        tab.context.close()
    for server in servers:
        server.stop()


@pytest.fixture(scope="module")
def shared(built_demo, tmp_path_factory):
    """One server on the demo, for the tests of a module that leave its graph alone."""
    folder = tmp_path_factory.mktemp("served") / "bank"
    shutil.copytree(built_demo, folder)
    server = Served(folder / ".reqgraph")
    yield server
    server.stop()


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is missing: install the package `chromium`")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET.split())
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A tab. Whatever it leaves in `errors` fails the test."""
    context = chromium.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(PATIENCE * 1000)
    page = context.new_page()
    page.errors, page.requested = [], []
    page.on("console", lambda said: said.type == "error" and page.errors.append(said.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda request: page.requested.append(request.url))
    yield page
    context.close()
    assert page.errors == [], page.errors
