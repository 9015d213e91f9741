"""Time the web app's pages and decisions on a project. It decides on links there, so use a copy.

    python benchmarks/web.py PROJECT_FOLDER [ROUNDS]

Each round makes a decision and then asks for every page once, so no page is timed on a graph that
it has seen. Then twenty people decide at once. The server ranks again meanwhile, as it always does.
With REQGRAPH_NEO4J_URI set, the graph is the one in that database.
"""

import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median, quantiles
from urllib.parse import quote

import httpx
from timing import REQGRAPH

from reqgraph import Project

PEOPLE, EACH = 20, 10
PAGES = """/ /import /queue /queue?relation=implementedBy /queue?words={word} /needs /ontology
/ontology/changes /ontology/history /requirements?p={page} /requirements?words={word}
/requirements?order=-risk&without=code /items/{source} /items/{target} /links/{id}
/impact?of={source} /matrices/trace?proposed=true&p={page} /matrices/dependencies?p={page}
/poset?p={page} /plan /api/requirements /api/queue /api/show?name={source}"""


@contextmanager
def served(folder):
    """Gives a function from a user's name to a client with their token."""
    command = [REQGRAPH, "--project", folder, "serve", "--json"]
    server, users = (
        subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE),
        Project(folder).users,
    )
    url = json.loads(b"".join(server.stdout.readline() for _ in range(4)))["url"]

    def client(name):
        known = name in [user.name for user in users.all()]
        token = (users.renew(name) if known else users.add(name, "admin")).token
        return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=600)

    try:
        yield client
    finally:
        server.terminate()
        server.wait()


def finished(client, kind, **asked):
    job = client.post(f"/api/jobs/{kind}", json=asked).raise_for_status().json()
    while job["state"] in ("waiting", "running"):
        time.sleep(0.05)
        job = client.get(f"/api/jobs/{job['id']}").json()
    if job["state"] != "done":
        sys.exit(f"{kind}: {job['error']}")


def main(folder, rounds="40"):
    times, draw = defaultdict(list), random.Random(0)

    def timed(name, client, method, address, **options):
        started = time.perf_counter()
        answer = client.request(method, address, **options).raise_for_status()
        times[name].append(1000 * (time.perf_counter() - started))
        return answer

    def decide(name, client, link):
        action = "approved" if int(link["id"], 16) % 2 else "rejected"
        timed(name, client, "POST", "/api/decisions", json={"action": action, "ids": [link["id"]]})
        return link["id"], action

    with served(folder) as client_of:
        started, client = time.perf_counter(), client_of("first")
        total = client.get("/api/queue").json()["total"]
        print(f"Up in {time.perf_counter() - started:.1f} s, with {total:,} links waiting.")
        finished(client, "plan", capacity=200)

        def some(count):
            offsets = draw.sample(range(total * 3 // 4), count)
            return [
                client.get(f"/api/queue?limit=1&offset={n}").json()["items"][0] for n in offsets
            ]

        for link in some(int(rounds)):
            decide("a decision", client, link)
            names = {name: quote(link[name], safe="") for name in ("id", "source", "target")}
            word, page = draw.choice(["user", "report", "account"]), draw.randint(1, 50)
            for address in PAGES.split():
                timed(address, client, "GET", address.format(word=word, page=page, **names))
        times["all of the above"] = [one for many in times.values() for one in many]

        links, people = some(PEOPLE * EACH), [client_of(f"person {n}") for n in range(PEOPLE)]

        def person(n):
            return [
                (*decide("twenty at once", people[n], k), f"person {n}") for k in links[n::PEOPLE]
            ]

        with ThreadPoolExecutor(PEOPLE) as pool:
            made = {one for many in pool.map(person, range(PEOPLE)) for one in many}
    stored = {(link.id, link.status, link.decided_by) for link in Project(folder).links()}
    print(f"{'ms':48}{'median':>8}{'95th':>8}{'most':>8}")
    for name, found in times.items():
        p95 = quantiles(found, n=20, method="inclusive")[-1]
        print(f"{name:48}{median(found):8.0f}{p95:8.0f}{max(found):8.0f}")
    print(f"Of {len(made)} decisions made at once, {len(made - stored)} are lost.")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
