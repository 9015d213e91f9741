from datetime import UTC, datetime
from tempfile import mkdtemp

import pytest
from conftest import CODE, REQUIREMENTS
from hypothesis import given, settings
from hypothesis import strategies as st

from reqgraph import Project, ReqgraphError

pytestmark = pytest.mark.both_stores


@pytest.fixture
def proposal(bank):
    bank.analyze()
    (link,) = [link for link in bank.links(status="proposed") if link.source == "R-2"]
    return link


def test_a_decision_records_who_when_and_why(bank, proposal):
    started = datetime.now(UTC).replace(microsecond=0)
    (link,) = bank.approve(proposal.id, note="read the code")
    assert (link.status, link.decided_by) == ("approved", "reviewer")
    assert started <= datetime.fromisoformat(link.decided_at) <= datetime.now(UTC)
    assert link.evidence == proposal.evidence
    assert [(d.verdict, d.note) for d in bank.show(link.id).history] == [
        ("approved", "read the code")
    ]


def test_a_rejected_link_is_not_proposed_again_by_any_method(bank, proposal):
    bank.reject(proposal.id)
    for method in ("rank", "lsi"):
        bank.analyze(method=method)
        assert {link.source for link in bank.links(status="proposed")} == {"R-1", "R-3"}


def test_undo_steps_back_and_the_log_only_grows(bank, proposal):
    bank.approve(proposal.id)
    bank.approve(proposal.id)
    bank.reject(proposal.id)
    assert bank.undo(proposal.id)[0].status == "approved"
    assert bank.undo(proposal.id) == [proposal]
    with pytest.raises(ReqgraphError, match="no decision to undo"):
        bank.undo(proposal.id)
    verdicts = [decision.verdict for decision in bank.show(proposal.id).history]
    assert verdicts == ["approved", "rejected", "undone", "undone"]


def test_one_unknown_id_stops_all_decisions(bank, proposal):
    with pytest.raises(ReqgraphError, match="No link has the id nope"):
        bank.approve(proposal.id, "nope")
    assert bank.links(status="approved") == []


def test_code_structure_is_not_decided(bank):
    with pytest.raises(ReqgraphError, match="is structure"):
        bank.reject(bank.links(relation="definedIn")[0].id)


def test_a_persons_rejection_beats_a_file(bank, proposal, write):
    bank.reject(proposal.id)
    report = bank.import_(write("l.csv", "source,relation,target\nR-2,implementedBy,CardFreezer\n"))
    assert proposal.id in report.notes[-1] and bank.status().implemented == 0
    assert bank.undo(proposal.id)[0].status == "declared"


def test_a_real_change_makes_a_link_suspect_until_it_is_confirmed(bank, proposal, write):
    bank.approve(proposal.id)
    respaced = REQUIREMENTS.replace("freeze a card.", "FREEZE  a card")
    assert bank.import_(write("reqs.csv", respaced)).suspect == 0
    assert bank.import_(write("reqs.csv", REQUIREMENTS.replace("a card", "all cards"))).suspect == 1
    assert bank.queue()[0].id == proposal.id and bank.show(proposal.id).changed == ["R-2"]
    assert not bank.approve(proposal.id)[0].suspect
    assert bank.undo(proposal.id)[0].suspect


def test_changed_code_makes_its_links_suspect(bank, proposal, write, tmp_path):
    bank.approve(proposal.id)
    path = "cards/CardFreezer.java"
    write(f"src/{path}", CODE[path].replace("{}", "{ thaw(); }"))
    bank.import_(tmp_path / "src")
    assert bank.show(proposal.id).changed == ["cards.CardFreezer"]


def test_a_decision_made_while_a_service_runs_stands(bank, proposal):
    def reject_meanwhile(step, done, total):
        if step == "Ranking code" and done == total:
            bank.reject(proposal.id)

    bank.analyze(progress=reject_meanwhile)
    assert bank.show(proposal.id).link.status == "rejected"


STEPS = ["approve", "reject", "undo", "declare", "withdraw", "reword", "leave", "return"]


@settings(max_examples=20)
@given(st.lists(st.sampled_from(STEPS), max_size=12))
def test_any_history_agrees_with_a_simple_model(tmp_path, store_kind, request, steps):
    if store_kind == "neo4j":
        request.getfixturevalue("server").run("MATCH (n) DETACH DELETE n")
    project = Project(mkdtemp(dir=tmp_path) + "/project", user="reviewer")

    def put(name, text):
        (project.folder.parent / name).write_text(text)
        project.import_(project.folder.parent / name, replace=True)

    wording, present, declared_at, verdicts = 0, True, 0, []
    put("r.csv", "id,text\nB,b\nC,c\nA,0\n")
    put("l.csv", "source,relation,target\nA,requires,B\n")
    link_id = project.links()[0].id
    for step in steps:
        exists = declared_at is not None or verdicts
        if step == "approve" and present:
            project.link("A", "requires", "B")
            verdicts += [] if verdicts[-1:] == [("approved", wording)] else [("approved", wording)]
        elif step == "reject" and exists:
            project.reject(link_id)
            verdicts += [] if verdicts[-1:] == [("rejected", None)] else [("rejected", None)]
        elif step == "undo" and verdicts:
            project.undo(link_id)
            verdicts.pop()
        elif step in ("declare", "withdraw") and present:
            put(
                "l.csv", f"source,relation,target\nA,requires,{'B' if step == 'declare' else 'Z'}\n"
            )
            since = wording if declared_at is None else declared_at
            declared_at = since if step == "declare" else None
        elif step in ("reword", "leave", "return"):
            wording, present = wording + (step == "reword"), step != "leave"
            put("r.csv", "id,text\nB,b\nC,c\n" + f"A,{wording}\n" * present)
        status, since = verdicts[-1] if verdicts else ("declared", declared_at)
        shown = present and (verdicts or declared_at is not None)
        expected = [(status, since not in (None, wording))] if shown else []
        assert [(link.status, link.suspect) for link in project.links()] == expected


def test_nobody_approves_a_text_that_they_have_not_seen(bank, proposal, write):
    seen = bank.show(proposal.id).basis
    bank.import_(write("reqs.csv", REQUIREMENTS.replace("a card", "all cards")))
    with pytest.raises(ReqgraphError, match="changed since it was shown"):
        bank.approve(proposal.id, basis=seen)
