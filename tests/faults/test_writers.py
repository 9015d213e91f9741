"""The command line and the server, writing at once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from faults.small import table


@pytest.mark.both_stores
def test_the_command_line_and_the_server_lose_nothing_of_each_other(bank, serve, run, write):
    write("more.csv", table([("close", f"fund{n}") for n in range(200)]))
    shared, finished = bank.link("R-2", "requires", "R-1", note="first").id, threading.Event()
    server = serve()
    clients = {name: server.client(name) for name in ("ann", "bob")}

    def click(name):
        notes = []
        while not finished.wait(0.02):
            notes.append(f"{name} {len(notes)}")
            asked = {"action": "approved", "ids": [shared], "note": notes[-1], "overrule": True}
            clients[name].post("/api/decisions", json=asked).raise_for_status()
        return notes

    with closing(clients["ann"]), closing(clients["bob"]), ThreadPoolExecutor() as pool:
        clicking = [pool.submit(click, name) for name in clients]
        try:
            commands = [
                ("import", "more.csv"),
                ("analyze", "--only", "trace"),
                ("reject", shared, "--note", "typed"),
                ("link", "R-3", "requires", "R-1"),
            ]
            list(pool.map(lambda command: run(*command), commands))
        finally:
            finished.set()
        clicked = [note for future in clicking for note in future.result()]
        status = clients["ann"].get("/api/status").json()
    history = bank.show(shared).history
    assert sorted(decision.note for decision in history) == sorted(["first", "typed", *clicked])
    assert len(clicked) > 2 and bank.show(shared).link.status == history[-1].verdict
    assert (status["requirements"], status["links"]) == (203, bank.status().links)
    assert len(bank.links(relation="requires")) == 2 and status["links"]["proposed"] >= 3
