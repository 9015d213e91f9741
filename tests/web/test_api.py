"""The HTTP API gives what the command line gives, and loses nothing."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from web_server import ended, finish, until, upload


def everything(client, path, **filters):
    items, offset = [], 0
    while offset is not None:
        found = client.get(path, params={**filters, "offset": offset, "limit": 17}).json()
        items, offset = items + found["items"], found["next"]
    assert len(items) == found["total"]
    return items


def decide(client, action, *ids, **more):
    return client.post("/api/decisions", json={"action": action, "ids": ids, **more})


@pytest.mark.parametrize(
    "what", ["requirements", "wording", "reviews", "needs", "risks", "changes", "links"]
)
def test_the_pages_of_a_list_add_up_to_the_command_lines(shared, run, what):
    printed = json.loads(run("--project", shared.folder, "list", what, "--json").stdout)
    served = everything(shared.client("ada"), f"/api/{what}")
    assert printed and served == (
        sorted(printed, key=lambda k: k["id"]) if what == "links" else printed
    )


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("status", "status"),
        ("show?name=PAY-2", "show PAY-2"),
        ("impact?name=AUTH-1", "impact AUTH-1"),
    ],
)
def test_single_answers_are_the_command_lines(shared, run, path, command):
    printed = run("--project", shared.folder, *command.split(), "--json").stdout
    assert shared.client("ada").get(f"/api/{path}").json() == json.loads(printed)


def test_requirements_are_searched_filtered_and_sorted(shared):
    def keys(**filters):
        return [r["id"] for r in everything(shared.client("ada"), "/api/requirements", **filters)]

    assert keys(words="IDLE session") == ["AUTH-6", "NFR-7"]
    assert keys(words="auth-1") == ["AUTH-1", "AUTH-10"]
    assert keys(words="AUTH-", order="-key")[:2] == ["AUTH-10", "AUTH-9"]
    assert "AUTH-4" not in keys(without="tests") and "AUTH-5" in keys(without="tests")
    ranked = everything(shared.client("ada"), "/api/requirements", order="-priority")
    assert list(dict.fromkeys(r["priority"] for r in ranked))[:3] == ["Must", "Should", "Could"]


@pytest.mark.parametrize(
    ("method", "path", "status", "said"),
    [
        ("GET", "/api/show?name=PAY-99", 404, "nothing is called PAY-99"),
        ("GET", "/api/links?relation=requirs", 400, "Did you mean requires?"),
        ("GET", "/api/links?limit=0", 400, "query.limit"),
        ("GET", "/api/nothing", 404, "Not Found"),
        ("PUT", "/api/links", 405, "Method Not Allowed"),
    ],
)
def test_errors_have_one_form(shared, method, path, status, said):
    answer = shared.client("ada").request(method, path)
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.status_code == answer.json()["status"] == status
    assert said in answer.json()["detail"]


def test_jobs_plan_and_write_files(shared):
    client = shared.client("vic", "viewer")
    assert len(finish(client, "plan", capacity=30)["placements"]) == 60
    assert b"Trace matrix" in finish(client, "report")
    assert b"AUTH-1" in finish(client, "export", format="csv")
    assert finish(client, "matrix").startswith(b"<svg")
    assert b"Biometric" in finish(client, "ontology-export", format="ttl")


@pytest.mark.both_stores
def test_twenty_people_deciding_at_once_lose_no_decision(demo, serve):
    server, links = serve(), demo.queue()[:100]
    people = {f"person {n}": server.client(f"person {n}", "reviewer") for n in range(20)}
    wanted = {
        link.id: (f"person {n % 20}", "approved" if n % 3 else "rejected")
        for n, link in enumerate(links)
    }

    def work(key):
        name, verdict = wanted[key]
        return decide(people[name], verdict, key).status_code

    with ThreadPoolExecutor(20) as pool:
        assert set(pool.map(work, wanted)) == {200}
        contested = demo.queue()[0].id
        race = list(pool.map(lambda c: decide(c, "approved", contested), people.values()))
    stored = {link.id: (link.decided_by, link.status) for link in demo.links()}
    assert {key: stored[key] for key in wanted} == wanted
    assert sorted(answer.status_code for answer in race) == [200] + [409] * 19


def test_one_persons_decision_is_overruled_only_on_purpose(demo, serve):
    server, key = serve(), demo.queue()[0].id
    ann, bob = server.client("ann"), server.client("bob")
    decide(ann, "approved", key)
    assert [decide(bob, action, key).status_code for action in ("rejected", "undone")] == [409, 409]
    assert decide(bob, "rejected", key, overrule=True, note="no").status_code == 200
    log = [(entry.by, entry.verdict, entry.note) for entry in demo.link_detail(key).history]
    assert log == [("ann", "approved", ""), ("bob", "rejected", "no")]


def test_a_proposal_that_an_analysis_withdrew_can_still_be_decided(bank, serve, write):
    bank.analyze("trace")
    client = serve().client("ann")
    (shown,) = everything(client, "/api/queue", words="freeze")
    bank.import_(write("reqs.csv", "id,text\nR-1,Sign in.\nR-2,Nothing.\nR-3,Export statement.\n"))
    bank.analyze("trace")
    assert shown["id"] not in [link.id for link in bank.links()]
    assert decide(client, "approved", shown["id"]).json()[0]["status"] == "approved"
    assert [link.id for link in bank.links(status="approved")] == [shown["id"]]


def test_the_queue_takes_in_decisions_without_rewriting_the_graph(demo, serve):
    client = serve().client("ann")
    queued = everything(client, "/api/queue", relation="implementedBy")
    decide(client, "approved", *(link["id"] for link in queued[:12]))
    decide(client, "rejected", *(link["id"] for link in queued[-8:]))
    stored = {link.id: link.score for link in demo.queue(relation="implementedBy")}

    def served():
        return {
            k["id"]: k["score"] for k in everything(client, "/api/queue", relation="implementedBy")
        }

    until(lambda: served() != stored)
    assert stored == {link.id: link.score for link in demo.queue(relation="implementedBy")}
    demo_after = {**dict.fromkeys(stored, 0), **demo.rank_again("trace").scores}
    until(lambda: served() == {key: demo_after[key] for key in stored})
    assert list(served().values()) == sorted(served().values(), reverse=True)
    demo.analyze("trace")
    analysed = {link.id: link.score for link in demo.queue(relation="implementedBy")}
    assert served() == analysed
    assert all(analysed[key] == demo_after[key] for key in analysed.keys() & stored)


def test_code_is_read_again_from_where_it_was_imported(bank, serve, write):
    write("src/New.java", "class New {}")
    assert finish(serve().client("ada"), "rescan", source="src")["added"] == 2


def test_a_failed_import_names_the_file_and_not_the_servers_folder(project, serve):
    client = serve().client("ada")
    asked = {"upload": upload(client, "odd.csv", "a,b\n1,2\n")}
    job = ended(client, client.post("/api/jobs/import", json=asked).json())
    assert job["state"] == "failed" and job["error"].startswith("odd.csv: no column holds")


def long_import(client):
    rows = "".join(f"B-{n},The system shall do thing {n}.,B-{n // 2}\n" for n in range(1, 90_000))
    asked = {"upload": upload(client, "big.csv", f"id,text,depends on\n{rows}")}
    job = client.post("/api/jobs/import", json=asked).json()
    until(lambda: client.get(f"/api/jobs/{job['id']}").json()["step"] == "Storing")
    return job


def test_a_job_blocks_no_page_and_can_be_cancelled(bank, serve):
    server = serve()
    client, other = server.client("ada"), server.client("rob", "reviewer")
    job = long_import(client)
    assert other.get("/requirements").text.count("/items/") == 3
    assert other.delete(f"/api/jobs/{job['id']}").status_code == 403
    assert client.delete(f"/api/jobs/{job['id']}").json()["state"] == "cancelled"
    assert finish(client, "analyze", only=["trace"])[0]["proposed"] == 3
    assert bank.status().requirements == 3


def test_a_killed_server_leaves_no_job_stuck_or_half_written(bank, serve):
    server = serve()
    job = long_import(server.client("ada"))
    server.process.kill()
    client = serve().client("ada")
    assert client.get(f"/api/jobs/{job['id']}").json()["state"] == "interrupted"
    assert finish(client, "analyze", only=["trace"])[0]["proposed"] == 3
    assert bank.status().requirements == 3


def test_ctrl_c_ends_the_server_and_its_job_quietly(bank, serve):
    server = serve()
    job = long_import(server.client("ada"))
    os.killpg(server.process.pid, signal.SIGINT)
    assert (server.process.wait(), server.log.read_text()) == (0, "")
    assert serve().client("ada").get(f"/api/jobs/{job['id']}").json()["state"] == "interrupted"


def test_schemathesis_finds_no_server_error_and_no_undescribed_answer(demo, serve, tmp_path):
    server = serve()
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", "--checks", checks]
    command += [f"{server.url}/api/openapi.json", "--seed", "0", "--max-examples", "8"]
    command += ["--phases", "examples,coverage,fuzzing", "--suppress-health-check", "all"]
    command += ["--header", f"Authorization: Bearer {server.token('fuzzer')}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]
