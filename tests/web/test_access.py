"""Who gets in, and what no request can make the server do."""

import json

import pytest
from web_server import ended, upload

from reqgraph import Project

OPEN = {"/api/session"}


def test_the_first_start_makes_an_admin_and_stores_no_token(project, serve, run):
    server = serve()
    me = server.client().get("/api/me", headers={"Authorization": f"Bearer {server.first_token}"})
    assert (me.status_code, me.json()["role"]) == (200, "admin")
    assert server.url.startswith("http://127.0.0.1:")
    stored = b"".join(path.read_bytes() for path in project.folder.iterdir() if path.is_file())
    assert stored and server.first_token.encode() not in stored
    assert "Another `reqgraph serve`" in run("serve", "--port", "0", status=2).stderr
    server.stop()
    assert serve().first_token is None


def test_nothing_is_served_without_a_token(shared):
    client = shared.client()
    paths = client.get("/api/openapi.json").json()["paths"]
    asked = [(method, path) for path in paths.keys() - OPEN for method in paths[path]]
    asked += [("get", page) for page in ("/", "/queue", "/items/PAY-2", "/query", "/api")]
    assert len(asked) > 50
    for method, path in asked:
        assert client.request(method, path, json={}).status_code == 401, path
    assert client.get("/api/status", headers={"Authorization": "Bearer x"}).status_code == 401


@pytest.mark.parametrize(
    ("role", "path"),
    [
        *(("viewer", p) for p in ("decisions", "restatements", "links", "labels", "changes")),
        ("viewer", "jobs/analyze"),
        *(("reviewer", p) for p in ("uploads", "jobs/import", "jobs/retire", "jobs/llm", "users")),
    ],
)
def test_a_role_cannot_do_the_next_ones_work(shared, role, path):
    assert shared.client(role, role).post(f"/api/{path}", json={}).status_code == 403


def test_revoking_ends_the_token_and_its_sessions_at_once(shared, run):
    user = "--project", shared.folder, "user"
    token = json.loads(run(*user, "add", "kim", "--role", "viewer", "--json").stdout)["token"]
    browser, program = shared.client(), shared.client()
    program.headers["Authorization"] = f"Bearer {token}"
    cookie = browser.post("/api/session", json={"token": token}).headers["set-cookie"]
    assert "HttpOnly" in cookie and token not in cookie
    assert [c.get("/api/me").json()["name"] for c in (browser, program)] == ["kim", "kim"]
    assert "exists" in run(*user, "add", "Kim", status=2).stderr
    run(*user, "revoke", "kim")
    assert [c.get("/api/me").status_code for c in (browser, program)] == [401, 401]
    run(*user, "renew", "kim")
    assert browser.get("/api/me").status_code == 401


def test_a_cookie_is_worthless_after_signing_out(shared):
    browser = shared.client()
    browser.post("/api/session", json={"token": shared.token("lee")})
    copied = "; ".join(f"{name}={value}" for name, value in browser.cookies.items())
    assert shared.client().get("/api/me", headers={"Cookie": copied}).status_code == 200
    browser.delete("/api/session")
    assert shared.client().get("/api/me", headers={"Cookie": copied}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 421),
        ({"Host": "localhost.rebound.example:80"}, 421),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
    ],
)
def test_foreign_hosts_and_sites_are_refused(shared, headers, status):
    answer = shared.client("ada").get("/api/status", headers=headers)
    assert answer.status_code == status
    policy = answer.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_named_host_is_served(serve):
    client = serve("--allow-host", "Reqs.example").client("ada")
    assert client.get("/api/me", headers={"Host": "reqs.example"}).status_code == 200


def test_bodies_past_the_limit_are_refused_and_leave_nothing(shared):
    client = shared.client("ada")
    assert client.post("/api/decisions", content=b" " * 1_000_001).status_code == 413
    pieces = (b"x" * 1_000_000 for _ in range(101))  # with no length to go by
    assert client.post("/api/uploads?name=big.csv", content=pieces).status_code == 413
    assert list(shared.folder.glob("uploads/*/big.csv")) == []


@pytest.mark.parametrize("name", ["../out.csv", "/tmp/out.csv", "..", "a\\b.csv", "a\0.csv", ""])
def test_an_upload_cannot_choose_its_place(shared, name):
    answer = shared.client("ada").post("/api/uploads", params={"name": name}, content=b"a")
    assert answer.status_code == 400


def test_no_request_names_a_file_of_the_server(shared, write, tmp_path):
    client, secret = shared.client("ada"), write("secret.csv", "id,text\nS-1,It shall be secret.\n")
    answers = [
        client.get("/api/diff", params={"old": "requirements.csv", "new": secret}),
        client.get("/api/impact", params={"name": secret}),
        client.post("/api/jobs/import", json={"upload": str(secret)}),
        client.post("/api/jobs/rescan", json={"source": str(tmp_path)}),
        client.post("/api/jobs/export", json={"format": "/../out.csv"}),
        client.post("/api/jobs/train", json={"task": "type", "base": str(tmp_path)}),
    ]
    Project(shared.folder).export(tmp_path / "backup.ttl")
    for name, content in (("b.ttl", (tmp_path / "backup.ttl").read_bytes()), ("a.py", b"x = 1")):
        answers.append(
            client.post("/api/jobs/import", json={"upload": upload(client, name, content)})
        )
    assert {answer.status_code for answer in answers} <= {400, 404}
    assert not any("be secret" in answer.text for answer in answers)


def test_an_uploaded_document_includes_nothing_from_outside(shared, write):
    outside = write("outside.sdoc", "[DOCUMENT]\nTITLE: T\n\n[REQUIREMENT]\nSTATEMENT: Secret.\n")
    text = "[DOCUMENT]\nTITLE: T\n\n[REQUIREMENT]\nSTATEMENT: It shall run.\n\n"
    client, text = shared.client("ada"), f"{text}[DOCUMENT_FROM_FILE]\nFILE: {outside}\n"
    asked = {"upload": upload(client, "in.sdoc", text), "dry_run": True}
    job = ended(client, client.post("/api/jobs/import", json=asked).json())
    assert client.get(f"/api/jobs/{job['id']}/result").json()["nodes"]["Requirement"] == 1
