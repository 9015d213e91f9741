import json
import random
import socket
import subprocess
import sys

import pytest

from reqgraph import Project, ReqgraphError
from reqgraph.services.text.encoder import FILES, NAME, REVISION, Encoder

TEXTS = {
    "F": "When a guest books a room, the hotel system shall send a confirmation.",
    "S": "The hotel system shall encrypt stored passwords against unauthorised access.",
    "P": "A search for rooms shall return its results within 2 seconds.",
    "V": "The booking page should be user-friendly where possible.",
    "E": "The hotel system must release the room if the payment fails.",
    "B": "Fix the crash when the calendar is opened twice",
    "D": "Das System muss die Buchung für den Gast speichern und eine Bestätigung senden.",
}


def table(texts, head="id,text"):
    return head + "\n" + "\n".join(f"{key},{text}" for key, text in texts.items())


def quoted(texts):
    return table({key: f'"{text}"' for key, text in texts.items()})


def labels(project):
    return {r.id: (r.pattern, r.type, r.quality, r.intent) for r in project.requirements()}


@pytest.fixture
def hotel(encoder, project, write):
    project.import_(write("r.csv", quoted(TEXTS)))
    project.analyze("classify")
    return project


@pytest.mark.both_stores
def test_a_new_project_gets_labels_that_say_they_are_guesses(hotel):
    found = labels(hotel)
    assert found["F"] == ("event-driven", "functional", None, "feature")
    assert found["S"] == ("ubiquitous", "non-functional", "security", "feature")
    assert (found["P"][2], found["V"][2], found["B"][3]) == ("performance", "usability", "bug")
    assert found["D"] == (None,) * 4
    query = "MATCH ({id: 'S'})-[e:HAS_QUALITY]->(q) RETURN q.name AS q, e.origin AS o, e.score AS s"
    (row,) = hotel.cypher(query).rows
    assert (row["q"], row["o"]) == ("security", "predicted") and 0.5 < row["s"] <= 1
    assert hotel.links() == hotel.queue() == []


def test_wording_is_judged_and_never_edited(hotel):
    found = {wording.id: wording for wording in hotel.wording()}
    assert found["F"].conforms and not found["F"].faults
    assert {fault["words"] for fault in found["V"].faults} == {"user-friendly", "where possible"}
    assert found["E"].suggestion == (
        "If the payment fails, then the hotel system shall release the room."
    )
    assert hotel.show("P").reading["quantities"][0]["high"] == 2
    assert {r.id: r.text for r in hotel.requirements()} == TEXTS


def test_a_label_does_not_depend_on_the_other_requirements(hotel, write, tmp_path):
    alone = Project(tmp_path / "alone")
    alone.import_(write("one.csv", quoted({"V": TEXTS["V"]})))
    alone.analyze("classify")

    def scores(project):
        return {name: label[:3] for name, label in project.show("V").labels.items()}

    assert scores(alone) == scores(hotel) != {}


def test_a_vector_is_the_same_in_any_company_and_from_the_cache(encoder, tmp_path):
    texts = list(TEXTS.values())
    alone = {text: Encoder().vectors([text])[0].tolist() for text in texts}
    for seed in range(3):
        some = random.Random(seed).choices(texts, k=9)
        assert Encoder(tmp_path).vectors(some).tolist() == [alone[text] for text in some]
    (tmp_path / "vectors.sqlite").write_bytes(b"damaged" * 999)
    assert Encoder(tmp_path).vectors(texts).tolist() == list(alone.values())


@pytest.mark.both_stores
def test_a_correction_wins_outlasts_analysis_and_can_be_undone(hotel):
    hotel.label("F", quality="Legal")
    (link,) = hotel.label("F", quality="safety", pattern="unwanted behavior")[:1]
    hotel.analyze("classify")
    assert labels(hotel)["F"][:3] == ("unwanted-behaviour", "non-functional", "safety")
    assert hotel.show("F").labels["quality"].origin == "person"
    assert len(hotel.sparql('SELECT * { ?r rg:id "F" ; rg:hasQuality ?q }').rows) == 1
    hotel.undo(hotel.show("F").labels["pattern"].id)
    hotel.analyze("classify")
    assert labels(hotel)["F"][0] == "event-driven" and link.status == "approved"
    with pytest.raises(ReqgraphError, match="Did you mean security"):
        hotel.label("F", quality="securty")


@pytest.mark.both_stores
def test_undoing_a_correction_brings_back_the_one_before(hotel):
    links = [hotel.label("F", quality=name)[0] for name in ("legal", "safety", "legal")]
    assert labels(hotel)["F"][1] != "functional"
    for link, expected in zip(reversed(links), ("safety", "legal", None), strict=True):
        hotel.undo(link.id)
        assert labels(hotel)["F"][2] == expected
    with pytest.raises(ReqgraphError, match="type=functional"):
        hotel.label("F", quality="functional")


def test_a_rejected_column_value_gives_way_to_a_guess(encoder, project, write):
    project.import_(write("r.csv", table({"S": f"{TEXTS['S']},legal"}, "id,text,Quality")))
    project.analyze("classify")
    project.reject(project.show("S").labels["quality"].id)
    project.analyze("classify")
    assert project.show("S").labels["quality"][:2] == ("security", "predicted")


def test_a_rejected_guess_gives_way_to_the_next(hotel):
    hotel.reject(hotel.show("S").labels["quality"].id)
    hotel.analyze("classify")
    assert labels(hotel)["S"][2] not in (None, "security")


def test_a_column_wins_and_teaches_the_rows_that_it_leaves_empty(encoder, project, write):
    machines = ["press", "saw", "crane", "lathe", "drill", "mixer"]
    rows = {
        f"M{n}": f"The {name} shall stop at once when its guard is opened.,{'Safety' * (n > 0)}"
        for n, name in enumerate(machines)
    }
    rows |= {"S": f"{TEXTS['S']},", "X": "The system shall print the list of orders.,"}
    project.import_(write("r.csv", table(rows, "id,text,Area")), mapping={"quality": "Area"})
    project.analyze("classify")
    found = {r.id: r.labels.get("quality", ())[:2] for r in project.requirements()}
    assert (found["M1"], found["M0"]) == (("safety", "file"), ("safety", "predicted"))
    assert (found["S"], found["X"]) == (("security", "predicted"), ())


def test_grades_and_tracker_types_are_no_labels(encoder, project, write):
    rows = {"1": f"{TEXTS['S']},A,Story,High", "2": f"{TEXTS['P']},B,Bug,Low"}
    project.import_(write("r.csv", table(rows, "id,text,Category,Issue Type,Quality")))
    project.analyze("classify")
    stated = [
        (r.id, label.value)
        for r in project.requirements()
        for label in r.labels.values()
        if label.origin == "file"
    ]
    assert stated == [("2", "bug")]


def test_guesses_about_an_earlier_text_are_not_shown(hotel, write):
    hotel.label("S", intent="enhancement")
    hotel.import_(write("r.csv", quoted(TEXTS | {"S": "The system shall list the rooms."})))
    assert labels(hotel)["S"] == (None, None, None, "enhancement") and not hotel.show("S").reading


def test_an_adopted_model_is_used(hotel, write):
    pytest.importorskip("sklearn", reason="needs the extra [train]")
    rows = [f"The {n} guest books a room,legal\nA search for {n} rooms,F" for n in "abcdefghij"]
    hotel.train(
        write("t.csv", "text,label\n" + "\n".join(rows)),
        task="quality",
        models=["logistic"],
        adopt=True,
    )
    hotel.analyze("classify")
    assert [labels(hotel)[key][1:3] for key in "FP"] == [
        ("non-functional", "legal"),
        ("functional", None),
    ]
    assert "logistic" in hotel.show("F").labels["quality"].evidence


def test_without_the_model_the_rest_runs_and_the_way_to_supply_it_is_told(
    run, write, tmp_path, monkeypatch
):
    run("import", write("r.csv", quoted(TEXTS)), write("v.csv", "Review,Stars\nIt crashes,1\n"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        for name in ("HF_HOME", "HF_HUB_CACHE"):
            monkeypatch.setenv(name, str(tmp_path / "hub"))
        assert run("analyze").stdout.count("set REQGRAPH_ENCODER") == 4
        assert "could not be downloaded" in run("analyze", "--only", "classify", status=2).stderr
    first = json.loads(run("list", "requirements", "--json").stdout)[0]
    assert (first["pattern"], first["type"]) == ("event-driven", None)


def test_the_model_is_read_from_a_folder_and_no_trace_is_left(encoder, write, tmp_path):
    from huggingface_hub import hf_hub_download

    (tmp_path / "model").mkdir()
    for name in FILES:
        (tmp_path / "model" / name.split("/")[-1]).symlink_to(
            hf_hub_download(NAME, name, revision=REVISION)
        )
    Project(tmp_path / ".reqgraph").import_(write("r.csv", quoted(TEXTS)))
    home = tmp_path / "home"
    home.mkdir()
    settings = {"HOME": str(home), "TMPDIR": str(home), "REQGRAPH_ENCODER": "model"}
    command = [sys.executable, "-m", "reqgraph", "analyze", "--only", "classify"]
    done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, check=True)
    assert (done.stderr, list(home.iterdir())) == (b"", [])


def test_another_model_is_refused(project, write, tmp_path, monkeypatch):
    project.import_(write("r.csv", quoted(TEXTS)))
    monkeypatch.setenv("REQGRAPH_ENCODER", str(write("model/tokenizer.json", "{}").parent))
    with pytest.raises(ReqgraphError, match="of another model"):
        project.analyze("classify")
