"""Ordinary tables that look like something else at first sight."""

import json

import pytest
from sheets import stored, texts, triples, workbook


@pytest.mark.parametrize(
    "table",
    [
        "Title,Payments,Status,Draft\nID,Requirement\nF-1,It shall pay.\nF-2,It shall log.\n",
        "ID,Text,Prio\nF-1,It shall pay.,H\nQualities\nID,Area,Text\nF-2,Audit,It shall log.\n",
        "ID,Text\nF-1,It shall pay.\nid,text\nF-2,It shall log.\n",
        "ID,Text,Days\nF-1,It shall pay.,3\nF-2,It shall log.,5\n,Total,8\n",
        "No.,FR ID,Description\n1,F-1,It shall pay.\n2,F-2,It shall log.\n",
        "FR#,Description,Reference\nF-1,It shall pay.,PSD2\nF-2,It shall log.,GDPR\n",
        "ID,Need,Review\nF-1,It shall pay.,done\nF-2,It shall log.,open\n",
        "ID,Title,Priority,Score,Comments\nF-1,It shall pay.,H,3,ask\nF-2,It shall log.,L,5,\n",
        "Summary,Issue key,Issue Type\nIt shall pay.,F-1,Document\nIt shall log.,F-2,Story\n",
        "Zusammenfassung,Vorgangsschlüssel\nIt shall pay.,F-1\nIt shall log.,F-2\n",
    ],
)
def test_just_the_requirements_are_read_with_their_keys(project, write, table):
    project.import_(write("t.csv", table))
    assert texts(project) == {"F-1": "It shall pay.", "F-2": "It shall log."}


def test_hints_in_headings_do_not_count(project, write):
    table = "ID,As a <user>,I want to <task>,so that I can <goal>\n1,vet,book,plan\n"
    project.import_(write("t.csv", table))
    assert texts(project) == {"1": "As a vet, I want to book, so that I can plan."}


@pytest.mark.parametrize("heading", ["Requirement", "Requirement ID"])
def test_a_sheet_of_test_cases_is_known_by_its_name(project, tmp_path, heading):
    sheets = {
        "Needs": [["ID", "Description"], ["R1", "It shall pay."]],
        "Test Cases": [["ID", "Description", heading, "Required data"], ["T1", "Pay", "R1", "D2"]],
        "Open Questions": [["ID", "Description"], ["Q1", "Which bank?"]],
    }
    report = project.import_(workbook(tmp_path / "t.xlsx", sheets))
    assert report.nodes == {"Requirement": 1, "TestCase": 1}
    assert triples(project) == {("R1", "verifiedBy", "T1")} and project.status().dangling == []


@pytest.mark.parametrize(
    ("heading", "link"),
    [
        ("Prerequisite for", ("B-1", "requires", "A-1")),
        ("Predecessor of", ("B-1", "requires", "A-1")),
        ("Successor of", ("A-1", "requires", "B-1")),
        ("Dependents", ("B-1", "dependsOn", "A-1")),
        ("Derived requirements", ("B-1", "refines", "A-1")),
    ],
)
def test_a_link_runs_the_way_its_heading_reads(project, write, heading, link):
    project.import_(write("t.csv", f"ID,Text,{heading}\nA-1,One.,B-1\nB-1,Two.,\n"))
    assert triples(project) == {link}


def test_a_range_of_keys_is_kept_and_reported(project, write):
    table = "ID,Text,Depends on\nA-1,One.,A-2 - A-4\nA-2,Two.,\nA-3,Three.,\nA-4,Four.,\n"
    report = project.import_(write("t.csv", table))
    assert project.requirements()[0].columns == {"Depends on": "A-2 - A-4"}
    assert any("row 2: a link cell is kept" in note for note in report.notes)


def test_issues_found_by_a_search_are_no_reviews(project, write):
    issue = {"number": 1, "title": "Export", "body": "As CSV.", "html_url": "u", "score": 1.0}
    issue["milestone"] = {"number": 3, "title": "v1.0"}
    project.import_(write("t.json", json.dumps({"items": [issue]})))
    assert [(r.text, r.columns["milestone"]) for r in project.requirements()] == [
        ("As CSV.", "v1.0")
    ]


def test_json_loses_no_list_and_no_rich_text_and_keeps_no_account(project, write, tmp_path):
    rich = {"type": "doc", "content": [{"type": "paragraph", "content": [{"text": "Log."}]}]}
    account = {"name": "somebody", "accountId": "5b"}
    lists = {
        "functions": [{"id": "F", "text": "Pay.", "customfield_1": account}],
        "qualities": [{"id": "Q", "text": rich}],
    }
    project.import_(write("t.json", json.dumps(lists)))
    assert texts(project) == {"F": "Pay.", "Q": "Log."}
    assert "somebody" not in stored(project, tmp_path)


def test_people_are_left_out_under_other_headings_too(project, write, tmp_path):
    table = (
        "ID,Text,Erstellt von,Responsable,Developer name,Last commented by,Kommentar\n"
        f"1,Pay.,{'Somebody,' * 4}5 Jun 2023 15:29;somebody;ok\n"
    )
    project.import_(write("t.csv", table))
    assert "somebody" not in stored(project, tmp_path).lower()


@pytest.mark.parametrize(
    "table",
    [
        "Name,Review\nSomebody,It should not crash\n",
        "Name,Description,Stars\nSomebody,It should not crash,1\n",
        "id,userName,userUrl,text,score\n7,Somebody,u,It should not crash,1\n",
        "reviewerName,reviewText,overall,summary\nSomebody,It should not crash,1,Bad\n",
    ],
)
def test_reviews_are_not_taken_for_requirements(project, write, tmp_path, table):
    project.import_(write("t.csv", table))
    assert [review.text for review in project.reviews()] == ["It should not crash"]
    assert "somebody" not in stored(project, tmp_path).lower()


def test_azure_devops_html_without_a_paragraph_becomes_text(project, write):
    table = "ID,Work Item Type,Description\n1,Bug,a &lt; b\n2,Bug,<h1>Pay</h1>\n"
    project.import_(write("t.csv", table))
    assert texts(project) == {"1": "a < b", "2": "Pay"}
