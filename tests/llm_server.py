"""Language model servers of the tests' own, on free loopback ports: a scripted one and Ollama."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest

OLLAMA = Path(__file__).parents[1] / ".ollama"


class Http(NamedTuple):
    status: int
    body: object = ""
    headers: tuple = (("retry-after-ms", "1"),)


def completion(content, finish="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return Http(200, {"choices": [{"message": message, "finish_reason": finish}], "usage": usage})


class Scripted(ThreadingHTTPServer):
    """`script` takes a request's JSON data, and returns the model's JSON or an `Http`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda data: {"answer": "yes"}
        self.requests, self.headers = [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.headers.append(self.headers)
        reply = Http(404)
        if self.path == "/v1/chat/completions":
            reply = self.server.script(json.loads(body["messages"][-1]["content"]))
        reply = reply if isinstance(reply, Http) else completion(json.dumps(reply))
        content = json.dumps(reply.body).encode()
        with suppress(ConnectionError):  # the client has given up waiting
            self.send_response(reply.status)
            for header in (*reply.headers, ("Content-Type", "application/json")):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted_llm(monkeypatch):
    """A running server, which the environment names."""
    with Scripted() as server:
        monkeypatch.setenv("REQGRAPH_LLM_URL", server.url)
        monkeypatch.setenv("REQGRAPH_LLM_MODEL", "scripted")
        yield server


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """The URL of a real server that has the model `smol`."""
    if not (OLLAMA / ".complete").exists():
        pytest.skip("Ollama and its model are missing: run `make ollama`")
    home, program = tmp_path_factory.mktemp("ollama"), OLLAMA / "env/bin/ollama"
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    host = "{}:{}".format(*address)
    env = {"PATH": os.defpath, "HOME": str(home), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    # Ollama's threads wait for each other by spinning, which crawls on cores that are shared.
    (home / "Modelfile").write_text(f'FROM "{OLLAMA / "model"}"\nPARAMETER num_thread 1\n')
    with (home / "log").open("w") as log:
        process = subprocess.Popen([program, "serve"], env=env, stdout=log, stderr=log)
    try:
        for _ in range(300):
            assert process.poll() is None, (home / "log").read_text()
            with suppress(OSError), socket.create_connection(address):
                break
            time.sleep(0.1)
        made = subprocess.run(
            [program, "create", "smol"], cwd=home, env=env, capture_output=True, timeout=120
        )
        assert made.returncode == 0, made.stderr[-500:]
        yield f"http://{host}/v1"
    finally:
        process.terminate()
        process.wait()
