"""Each kind of job runs, and none is left stuck."""

import io

import lxml.html
import openpyxl
from web_server import ended, finish, until, upload

from reqgraph.web.jobs import OPEN, Call, Jobs

LABELLED = "text,label\n" + "".join(
    f"The system shall {verb} item {n}.,{label}\n"
    for n in range(12)
    for verb, label in (("store", "functional"), ("quickly encrypt", "non-functional"))
)


def failure(client, kind, **asked):
    return ended(client, client.post(f"/api/jobs/{kind}", json=asked).json())


def text_of(html):
    return " ".join(" ".join(lxml.html.fromstring(html).find(".//main").itertext()).split())


def test_decisions_travel_as_a_file_and_a_source_retires(bank, serve):
    client = serve().client("ada")
    link = bank.link("R-2", "implementedBy", "CardFreezer")
    assert b"CardFreezer" in finish(client, "poset")
    assert finish(client, "ontology-check")["consistent"]
    written = finish(client, "decisions-export")
    assert b"CardFreezer" in written
    finish(client, "decisions-import", upload=upload(client, "d.jsonl", written))
    assert len(bank.link_detail(link.id).history) == 1
    job = failure(client, "decisions-import", upload=upload(client, "d.jsonl", "nothing"))
    assert job["error"].startswith("d.jsonl is no decisions file")
    assert finish(client, "retire", source="reqs.csv")["retired"] == 3
    assert client.get(f"/links/{link.id}").status_code == 200


def test_models_are_compared_and_trained(bank, serve):
    client = serve().client("ada")
    asked = {"upload": upload(client, "t.csv", LABELLED), "folds": 2, "models": ["tree"]}
    assert "tree" in str(finish(client, "evaluate", **asked))
    assert "tree" in str(finish(client, "train", task="type", adopt=True, **asked))


def test_the_language_server_is_asked_for_opinions_and_labels(demo, scripted_llm, serve):
    client = serve().client("ada")
    demo.reject(*(link.id for link in demo.queue(relation="dependsOn")[-15:]))
    for kind, asked in {
        "llm": {"job": "opinion", "keys": [demo.queue()[0].id]},
        "learn": {"labeller": "llm", "budget": 2, "rounds": 1},
    }.items():
        before = len(scripted_llm.requests)
        finish(client, kind, **asked)
        assert len(scripted_llm.requests) > before, kind


def test_a_page_names_its_own_controls_and_no_option(demo, serve):
    client = serve().client("ada")
    finish(client, "plan", capacity=2)
    said = text_of(client.get("/plan?release=0").text)
    assert "raise the capacity or tick “Stretch" in said and "--" not in said
    asked = {"upload": upload(client, "odd.csv", "<b>,b\n1,2\n"), "dry_run": True}
    said = text_of(client.get(f"/jobs/{failure(client, 'import', **asked)['id']}").text)
    assert "<b>" in said and "Name it as the column for text." in said and "--" not in said


def test_requirements_with_one_key_are_told_apart_by_their_sheets(project, serve):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for sheet, text in ("Functions", "It shall pay."), ("Qualities", "It shall be fast."):
        book.create_sheet(sheet).append(["id", "text"])
        book[sheet].append(["1", text])
    book.save(content)
    client = serve().client("ada")
    finish(client, "import", upload=upload(client, "spec.xlsx", content.getvalue()))
    for html in client.get("/requirements").text, finish(client, "report"):
        assert "It shall be fast. spec.xlsx, Qualities" in text_of(html)


def test_a_job_that_cannot_be_started_fails_and_the_servers_own_result_is_kept(bank, tmp_path):
    jobs = Jobs(bank.folder, tmp_path, lambda: None)
    own = jobs.start("status", None, {}, Call("status", writes=False))
    until(lambda: own.state == "done")
    job = jobs.start("plan", "ada", {}, Call("plan", [10**30], writes=False))
    until(lambda: job.state not in OPEN)
    jobs.close()
    assert job.state == "failed" and jobs.output(own.id).exists()
