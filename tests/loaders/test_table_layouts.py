"""Tables as people and trackers lay them out."""

import json

import pytest
from sheets import stored, texts, triples, workbook

from reqgraph import ReqgraphError


def test_a_story_is_joined_from_its_columns_under_two_header_rows(project, write):
    table = (
        "Backlog,,,,\n"
        "ID,User Story,,,Needs\n"
        ",As a,I want to,So that,Depends on\n"
        "1,owner,sign in,I see my pets,-\n"
        "2,As a vet,I can book a visit,,1\n"
    )
    report = project.import_(write("b.csv", table))
    assert texts(project) == {
        "1": "As an owner, I want to sign in, so that I see my pets.",
        "2": "As a vet, I can book a visit.",
    }
    assert (report.read, triples(project)) == (2, {("2", "dependsOn", "1")})
    assert report.skipped == [("b.csv, row 1", "it stands above the header")]


def test_a_first_row_with_gaps_is_no_second_header(project, write):
    project.import_(write("t.csv", "Key,Summary,Type,Notes\n,Export,Story,\nK-2,Import,Task,\n"))
    assert sorted(texts(project).values()) == ["Export", "Import"]


def test_heading_rows_become_sections_over_the_rows_below(project, write):
    table = (
        "ID,Text,Priority\n1 Accounts,,\n,1.1 Sign-in,\nA-1,The app shall ask for a PIN.,High\n"
        "2,Cards,\n2.1,The app shall freeze a card.,Low\n,The app shall hide numbers,\n"
    )
    report = project.import_(write("t.csv", table))
    assert (report.read, report.nodes, report.links) == (6, {"Section": 3, "Requirement": 3}, 0)
    rows = project.sparql(
        "SELECT ?a ?b { ?x rg:isPartOf/rg:title ?b . ?x rg:text|rg:title ?a }"
    ).rows
    assert {row["a"]: row["b"] for row in rows} == {
        "1.1 Sign-in": "1 Accounts",
        "The app shall ask for a PIN.": "1.1 Sign-in",
        "The app shall freeze a card.": "Cards",
        "The app shall hide numbers": "Cards",
    }


def test_a_doors_sheet_has_its_headings_in_their_own_column(project, write):
    table = "Object Identifier,Object Heading,Object Text\nS1,Brakes,\nS2,,It shall stop.\n"
    assert project.import_(write("t.csv", table)).nodes == {"Section": 1, "Requirement": 1}


def test_link_columns_take_lists_and_keep_what_else_they_say(project, write):
    table = (
        "ID,Text,Depends on,Blocks,Link,Verified by\n"
        "A-1,One.,none,A-2; A-3,https://example.org/1,Inspection\n"
        "A-2,Two.,A-9,,,Demo\nA-3,Three.,A-2 (only at night),,,\n"
    )
    report = project.import_(write("t.csv", table))
    assert triples(project) == {
        ("A-2", "requires", "A-1"),
        ("A-3", "requires", "A-1"),
        ("A-3", "dependsOn", "A-2"),
    }
    assert report.skipped == [("t.csv, row 3", "nothing is called A-9")]
    one, _, three = project.requirements()
    assert one.columns["Link"] and three.columns == {"Depends on": "A-2 (only at night)"}
    project.import_(write("more.csv", "id,text\nA-9,Nine.\n"))
    assert ("A-2", "dependsOn", "A-9") in triples(project) and project.status().dangling == []


def test_a_workbook_of_several_sheets(project, tmp_path):
    sheets = {
        "History": [["Version", "Date", "Description"], [1, "May", "First draft"]],
        "Functions": [["ID", "Text"], [1, "Pay."], [2, "Refund."], [3, "List."]],
        "Qualities": [["ID", "Text", "Related"], [1, "Be fast.", "2, 3"], [2, "Be safe.", 1]],
        "Checks": [["Test ID", "Description", "Requirement ID"], ["T1", "Try it.", 3]],
        "Words": [["Term", "Description"], ["PIN", "A secret number"]],
    }
    report = project.import_(workbook(tmp_path / "t.xlsx", sheets))
    assert report.nodes == {"Requirement": 5, "TestCase": 1}
    assert [problem.where for problem in report.skipped] == ["t.xlsx, History", "t.xlsx, Words"]
    ends = [project.show(link.id) for link in project.links()]
    assert {frozenset(e.properties["text"] for e in (k.source, k.target)) for k in ends} == {
        frozenset(pair)
        for pair in [
            ("Be fast.", "Refund."),
            ("Be fast.", "List."),
            ("Be safe.", "Pay."),
            ("List.", "Try it."),
        ]
    }


@pytest.mark.parametrize("head", ["", "Tag,Behaviour,Team\n"])
def test_statements_are_found_under_any_heading_or_none(project, write, head):
    project.import_(write("t.csv", head + "A-1,It shall start.,x\nA-2,It shall stop.,y\n"))
    assert texts(project) == {"A-1": "It shall start.", "A-2": "It shall stop."}


def test_a_jira_export(project, write, tmp_path):
    table = (
        "Summary,Issue key,Issue id,Issue Type,Parent,Inward issue link (Blocks),"
        "Outward issue link (Blocks),Outward issue link (Blocks),Outward issue link (Test),"
        "Assignee,Comment,Custom field (Sponsor)\n"
        "Pay,P-1,101,Epic,,,P-2,P-4,,Somebody,,somebody@example.org\n"
        "Refund,P-2,102,Story,101,P-1,,,,,05/Jun/23 3:29 PM;somebody;Agreed; do it,\n"
        "Try a refund,P-3,103,Test,,,,,P-2,,,\n"
        "Try paying,P-4,104,Test,,P-1,,,,,,\n"
    )
    report = project.import_(write("Jira.csv", table))
    assert (report.nodes, report.links) == ({"Requirement": 2, "TestCase": 2}, 4)
    assert triples(project) == {
        ("P-2", "isPartOf", "P-1"),
        ("P-2", "requires", "P-1"),
        ("P-2", "verifiedBy", "P-3"),
        ("P-1", "relatesTo", "P-4"),
    }
    assert project.requirements()[1].columns["Comment"] == "05/Jun/23 3:29 PM;Agreed; do it"
    assert "somebody" not in stored(project, tmp_path).lower()


def test_test_as_a_way_of_verifying_makes_no_test_case(project, write):
    table = "ID,Text,Type\nA,It shall start.,Test\nB,It shall be red.,Inspection\n"
    assert project.import_(write("t.csv", table)).nodes == {"Requirement": 2}


def test_an_azure_devops_tree(project, write):
    table = (
        "ID,Work Item Type,Title 1,Title 2,Title 3,Description\n1,Epic,Shop,,,\n2,Feature,,Cart,,\n"
        "3,User Story,,,Add,<div>Add &amp; count</div><div>items</div>\n4,Feature,,Pay,,\n"
    )
    assert project.import_(write("t.csv", table)).links == 3
    assert texts(project) == {"1": "Shop", "2": "Cart", "3": "Add & count\nitems", "4": "Pay"}
    assert {(a, b) for a, _, b in triples(project)} == {("2", "1"), ("3", "2"), ("4", "1")}


ISSUES = [
    {"id": 9001, "number": 1, "title": "Export", "body": "As CSV.", "user": {"login": "somebody"}},
    {"id": 9002, "number": 2, "title": "Fix it", "body": None, "pull_request": {"url": "u"}},
    {"id": 9003, "number": 3, "title": "Print", "labels": [{"name": "ui"}, {"name": "p1"}]},
]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ISSUES),
        json.dumps({"total_count": 3, "items": ISSUES}),
        json.dumps(ISSUES[:1]) + json.dumps(ISSUES[1:]),
        "\n".join(map(json.dumps, ISSUES)),
        json.dumps({"data": {"repository": {"issues": {"nodes": ISSUES}}}}),
    ],
    ids=["list", "search", "pages", "lines", "graphql"],
)
def test_github_issues(project, write, tmp_path, content):
    report = project.import_(write("issues.json", content))
    assert (report.read, texts(project)) == (3, {"1": "As CSV.", "3": "Print"})
    assert report.skipped == [("issues.json, row 2", "it is a pull request")]
    assert project.requirements()[1].columns["labels"] == "ui, p1"
    assert "somebody" not in stored(project, tmp_path)


def label(text):
    return {"label": text}


REVIEWS = {
    "scraper.csv": "reviewId,userName,userImage,content,score,at,replyContent\n"
    "r1,Somebody,https://example.org/somebody,It crashes,2,2024-03-02 10:00:00,Hi Somebody\n",
    "console.csv": (
        "Package Name,App Version Name,Review Submit Date and Time,Star Rating,Review Text\n"
        "org.app,1.4,2024-03-02T10:00:00Z,2,It crashes\norg.app,1.4,2024-03-02T11:00:00Z,5,\n"
    ).encode("utf-16"),
    "feed.json": json.dumps(
        {
            "feed": {
                "title": label("Customer Reviews"),
                "entry": {
                    "author": {"name": label("Somebody")},
                    "id": label("7"),
                    "content": label("It crashes"),
                    "im:rating": label("2"),
                    "updated": label("2024-03-02T10:00:00-07:00"),
                },
            }
        }
    ),
    "connect.json": json.dumps(
        {
            "data": [
                {
                    "type": "customerReviews",
                    "id": "7",
                    "attributes": {
                        "rating": 2,
                        "body": "It crashes",
                        "reviewerNickname": "Somebody",
                        "createdDate": "2024-03-02T10:00:00-08:00",
                    },
                }
            ]
        }
    ),
    "any.csv": 'Name;Review;Stars;Date\nSomebody;It crashes;2 stars;"March 2, 2024"\n',
}


@pytest.mark.parametrize("name", REVIEWS)
def test_reviews_are_known_and_their_writers_are_not_stored(project, write, tmp_path, name):
    project.import_(write(name, REVIEWS[name]))
    (review,) = project.reviews()
    assert (review.text, review.rating, review.date[:10]) == ("It crashes", 2, "2024-03-02")
    assert project.requirements() == [] and "somebody" not in stored(project, tmp_path).lower()


def test_any_table_with_a_text_column_can_be_reviews(project, write):
    report = project.import_(write("t.csv", "text,date\nSlow,01/02/2024\n"), kind="reviews")
    assert [(r.date, r.columns) for r in project.reviews()] == [(None, {"date": "01/02/2024"})]
    assert "dates are unclear" in report.notes[1]


def test_comments_beside_names_are_reviews(project, write, tmp_path):
    project.import_(write("t.csv", "Name,Comment\nSomebody,It crashes at every start\n"))
    assert len(project.reviews()) == 1 and "Somebody" not in stored(project, tmp_path)


def test_scored_requirements_are_no_reviews(project, write):
    table = "ID,Text,Score,Review\nA,It shall start.,3,done\n"
    assert project.import_(write("t.csv", table)).nodes == {"Requirement": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.json", json.dumps(ISSUES)[:-20], "line 1, column .* cut short"),
        ("t.json", "[" * 100_000, "nests deeper than the limit"),
        ("t.json", "[]", "is empty"),
        ("t.json", json.dumps(ISSUES[1:2]), "it is a pull request"),
        ("t.json", "id,text\nA,One.\n", "named as JSON, but its content is plain text"),
        ("t.xlsx", "id,text\nA,One.\n", "named as a workbook, but its content is plain text"),
        ("t.csv", "%PDF-1.4\n", "named as a text table, but its content is a PDF"),
        ("t.xls", "<html><table>", "its content is a web page"),
        ("t.doc", b"\xd0\xcf\x11\xe0", "Save it as .docx"),
        ("t.rb", "puts 1\n", "no format that reqgraph knows"),
        ("t.csv", "id,text\n", "holds nothing to import"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_cut_or_mislabelled_file_is_refused_and_starts_no_project(
    project, write, name, content, message
):
    with pytest.raises(ReqgraphError, match=message):
        project.import_(write(name, content))
    assert not project.exists()


@pytest.mark.parametrize("name", ["export.txt", "export"])
def test_a_table_is_known_under_a_neutral_name(project, write, name):
    project.import_(write(name, "ID\tText\nA\tOne, or two.\n".encode("utf-16")))
    assert texts(project) == {"A": "One, or two."}


def test_information_is_kept_but_is_no_requirement_and_heads_nothing(project, write):
    table = "ID,Text,Object Type\n1,Brakes,Heading\n2,Cars stop.,Information\n3,It shall stop.,\n"
    assert project.import_(write("t.csv", table)).nodes == {"Section": 2, "Requirement": 1}
    assert triples(project) == {("2", "isPartOf", "1"), ("3", "isPartOf", "1")}


def test_a_folder_is_read_for_what_it_has_most_of(project, write, tmp_path):
    for name in "ab":
        write(f"r/{name}.sdoc", f"[DOCUMENT]\nTITLE: {name}\n\n[REQUIREMENT]\nSTATEMENT: {name}\n")
    write("r/build.py", "x = 1\n")
    report = project.import_(tmp_path / "r")
    assert report.nodes["Requirement"] == 2 and "--kind code --source" in report.notes[-1]
