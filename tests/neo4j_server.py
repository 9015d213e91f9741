"""A real Neo4j of the tests' own, on free loopback ports."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import DriverError, Neo4jError

ROOT = Path(__file__).parents[1]
PASSWORD = 'a "test" \\ password'


class Neo4j:
    def __init__(self, home):
        if not (ROOT / ".neo4j/lib/.complete").exists():
            pytest.skip("Neo4j's jars are missing: run `make neo4j-jars`")
        if not shutil.which("java") or not shutil.which("openssl"):
            pytest.skip("the test server needs Java and openssl")
        with (
            socket.create_server(("127.0.0.1", 0)) as a,
            socket.create_server(("127.0.0.1", 0)) as b,
        ):
            self.port, self.http_port = a.getsockname()[1], b.getsockname()[1]
        self.home, self.certificate = home, home / "certificates/bolt/public.crt"
        self.certificate.parent.mkdir(parents=True)
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost"
        request += " -addext subjectAltName=DNS:localhost -keyout private.key -out public.crt"
        subprocess.run(
            request.split(), cwd=self.certificate.parent, check=True, capture_output=True
        )
        self.start()

    def start(self):
        settings = [
            "server.bolt.tls_level=OPTIONAL",
            "dbms.ssl.policy.bolt.enabled=true",
            "dbms.ssl.policy.bolt.client_auth=NONE",
            "db.transaction.monitor.check.interval=200ms",
        ]
        with (self.home / "console.log").open("a") as log:
            self.process = subprocess.Popen(
                [ROOT / "server/run", self.home, str(self.port), str(self.http_port), *settings],
                env=os.environ | {"REQGRAPH_NEO4J_PASSWORD": PASSWORD},
                stdout=log,
                stderr=log,
            )
        self.driver = GraphDatabase.driver(
            f"bolt://127.0.0.1:{self.port}", auth=("neo4j", PASSWORD)
        )
        for _ in range(600):
            assert self.process.poll() is None, (self.home / "console.log").read_text()
            try:
                return self.run("RETURN 1")
            except (DriverError, Neo4jError):
                time.sleep(0.2)
        self.kill()
        raise TimeoutError("Neo4j did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.driver.close()

    def run(self, query, **parameters):
        """As someone in Browser would."""
        with self.driver.session() as session:
            return session.run(query, parameters).data()

    def start_empty(self, patch):
        self.run("MATCH (n) DETACH DELETE n")
        patch.setenv("REQGRAPH_NEO4J_URI", f"neo4j://localhost:{self.port}")
        patch.setenv("REQGRAPH_NEO4J_PASSWORD", PASSWORD)
