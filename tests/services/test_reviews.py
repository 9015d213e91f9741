import csv
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from reqgraph import Project, ReqgraphError
from reqgraph.ontology.batch import Node
from reqgraph.services.reviews import clusters
from reqgraph.services.reviews.demand import Timeline
from reqgraph.services.reviews.sentences import split
from reqgraph.services.reviews.wording import statement, theme, worded

DARK = [
    "Please add a dark mode.",
    "Nice recipes but I need a dark mode for cooking at night",
    "Would love a dark theme, the white screen is blinding.",
]
TIMER = [
    "The app crashes when I start the timer.",
    "Every time I start a timer it crashes!",
    "Timer makes the app crash, lost my place in the recipe",
]
OTHERS = [
    "Great app",
    "Love it, the best recipes ever",
    "La aplicación no funciona desde ayer",
    "👍",
]


def reviews(texts, start=0):
    rows = (f'v{n},"{text}",2,2026-01-{n + 1:02}' for n, text in enumerate(texts, start))
    return "reviewId,content,score,at\n" + "\n".join(rows)


def about(project, word, status="pending"):
    return [change for change in project.changes(status=status) if word in change.text]


@pytest.fixture
def cooking(encoder, project, write):
    project.import_(write("v.csv", reviews([*DARK, *TIMER, *OTHERS, TIMER[2]])))
    project.analyze("reviews")
    return project


@pytest.mark.both_stores
def test_reviews_become_candidates_that_are_no_requirements_yet(cooking):
    found = [(r.intent, r.dropped) for r in cooking.reviews()]
    assert found[3:] == [
        *[("bug", None)] * 3,
        *[("other", "noise")] * 2,
        (None, "language"),
        ("other", "noise"),
        ("bug", "duplicate"),
    ]
    first, praise = cooking.reviews()[0], cooking.reviews()[7]
    assert (first.intent, first.features) == ("feature", ["dark mode"]) and praise.sentiment > 0.5
    assert {(c.kind, c.text, c.reviews, c.rating) for c in cooking.changes()} == {
        ("addRequirement", "The app shall offer a dark mode.", 3, 2),
        ("addRequirement", "The app shall not crash or freeze when they start the timer.", 3, 2),
    }
    assert cooking.requirements() == cooking.queue() == [] and cooking.status().requirements == 0
    assert cooking.sparql("SELECT * { ?a rg:derivedFrom ?b }").rows == []
    assert cooking.analyze("reviews")[0][2:5] == (6, 0, 0)


@pytest.mark.both_stores
def test_approval_makes_a_requirement_and_undo_takes_it_back(cooking):
    (dark,) = about(cooking, "dark")
    cooking.reject(*(k.id for k in cooking.links() if k.target == "v2"))
    cooking.approve(dark.id, text="The app shall have a dark theme.")
    assert [r[:2] for r in cooking.requirements()] == [
        (dark.id, "The app shall have a dark theme.")
    ]
    assert [k.target for k in cooking.links(status="approved")] == ["v0", "v1"]
    cooking.analyze()
    assert about(cooking, "dark") == [] and cooking.requirements()[0].type
    cooking.undo(dark.id)
    assert cooking.requirements() == cooking.links(status="approved") == []
    assert [change.id for change in about(cooking, "dark")] == [dark.id]
    with pytest.raises(ReqgraphError, match="no decision to undo"):
        cooking.undo(dark.id)


@pytest.mark.both_stores
def test_undo_takes_back_a_wording_and_brings_back_the_need(cooking):
    (dark,), before = about(cooking, "dark"), cooking.needs()
    cooking.approve(dark.id, text="The app shall be dark.")
    cooking.approve(dark.id, text="The app shall be black.")
    cooking.undo(dark.id)
    assert [r.text for r in cooking.requirements()] == ["The app shall be dark."]
    assert [k.suspect for k in cooking.links(status="approved")] == [False] * 3
    cooking.undo(dark.id)
    assert about(cooking, "dark") == [dark] and cooking.needs() == before


def test_approval_confirms_no_link_that_was_undone_or_whose_review_changed(cooking, write):
    (dark,) = about(cooking, "dark")
    cooking.import_(write("v.csv", reviews(["Great stuff", *DARK[1:], *TIMER, *OTHERS])))
    cooking.approve(dark.id)
    cooking.undo(*(k.id for k in cooking.links(status="approved") if k.target == "v1"))
    cooking.approve(dark.id, text="The app shall be dark.")
    assert [(k.target, k.suspect) for k in cooking.links(status="approved")] == [("v2", False)]


def test_decisions_outlast_new_reviews_in_other_words(cooking, write):
    (dark,), (timer,) = about(cooking, "dark"), about(cooking, "timer")
    cooking.reject(dark.id)
    cooking.approve(timer.id)
    later = ["Give us a dark mode already", "I wish it had a dark theme", "Dark mode please!"]
    later += ["Starting the timer crashes everything", "It still crashes on the timer"]
    cooking.import_(write("v.csv", reviews(later, 20)), replace=True)
    cooking.analyze("reviews")
    assert cooking.changes() == [] and about(cooking, "dark", "rejected")
    assert {(k.source, k.target) for k in cooking.queue()} == {(timer.id, "v23"), (timer.id, "v24")}


def test_a_candidate_keeps_its_key_as_it_grows(cooking, write):
    (dark,) = about(cooking, "dark")
    cooking.import_(write("more.csv", reviews(["Dark mode, please add it"], 20)))
    cooking.analyze("reviews")
    assert [(change.id, change.reviews) for change in about(cooking, "dark")] == [(dark.id, 4)]


def test_a_need_that_a_requirement_covers_is_a_link_instead(cooking, write):
    spec = "id,text\nR-1,The app shall offer a dark mode.\nR-2,The app shall print a recipe.\n"
    cooking.import_(write("r.csv", spec))
    cooking.analyze("reviews")
    assert about(cooking, "dark") == []
    assert {(k.source, k.target) for k in cooking.queue()} == {("R-1", f"v{n}") for n in range(3)}
    assert ("R-1", "covered") in [need[:2] for need in cooking.needs()]


def test_a_review_that_a_person_calls_other_counts_for_no_need(cooking):
    cooking.label("v0", intent="other")
    cooking.analyze("reviews")
    assert "v0" not in [link.target for link in cooking.links()]


def test_the_demos_planted_needs_come_first(encoder, demo, run):
    with Path(__file__).parents[1].joinpath("demo_needs.csv").open(encoding="utf-8") as file:
        planted = {row["reviewId"]: row["need"] for row in csv.DictReader(file)}
    foreign = {review.id for review in demo.reviews() if review.dropped == "language"}
    assert foreign == {key for key, need in planted.items() if need == "foreign"}
    top, found = demo.needs()[:7], []
    for need in top:
        own = Counter(
            planted.get(k.target)
            for k in demo.links()
            if k.source == need.id and k.relation == "derivedFrom"
        )
        found.append(own.most_common(1)[0][0])
        assert own[found[-1]] >= 0.6 * own.total()
    assert len(set(found) - {None}) == 7 and top[0].trend == "rising"
    first = json.loads(run("list", "changes", "--json").stdout)[0]
    assert "approved" in run("approve", first["id"]).stdout
    assert first["text"] in run("show", first["id"]).stdout


def test_labels_and_candidates_survive_a_backup(cooking, tmp_path):
    cooking.reject(about(cooking, "dark")[0].id)
    cooking.export(tmp_path / "all.ttl")
    restored = Project(tmp_path / "restored")
    restored.import_(tmp_path / "all.ttl")
    assert restored.reviews() == cooking.reviews()
    assert restored.changes(status="rejected") == cooking.changes(status="rejected") != []
    restored.approve(about(restored, "timer")[0].id)
    assert len(restored.links(status="approved")) == 3


@pytest.mark.parametrize(
    ("sentence", "requirement"),
    [
        ("I wish I could sort my notes by date, thanks", "let users sort their notes by date."),
        ("PLEASE ADD OFFLINE MAPS!!", "offer offline maps."),
        ("i cant upload photos anymore", "let users upload photos."),
        ("I can't believe how good this is", None),
        ("please add it", None),
        ("Unable to add a card", "let users add a card."),
        ("I can't seem to upload photos", "let users upload photos."),
        ("It doesn't have a dark mode", "have a dark mode."),
        ("Please do not let people see my address", None),
        ("You should not allow users to post spam", None),
        ("I don't want you to add a chat", None),
        ("There is no need to add a dark mode", None),
        ("Remove the option to autoplay videos", None),
        ("It needs too many permissions", None),
        ("The app doesn't drain my battery", None),
        ("I can't stop playing this game", None),
        ("I hope you can fix the login", None),
        ("If I could give zero stars I would", None),
        ("I want my money back", None),
        ("You can add pictures to a note", None),
    ],
)
def test_a_wish_is_worded_as_a_requirement(sentence, requirement):
    assert (worded(sentence) or [None])[0] == (requirement and f"The app shall {requirement}")


@pytest.mark.parametrize("wish", ["I should be able to freeze it", "Show battery percentage"])
def test_a_wish_is_not_taken_for_a_complaint_with_the_same_word(wish):
    assert theme(wish, set()) is None and "shall not" not in statement([wish], "feature", set())


@given(st.text("ab .!?\n,1)") | st.text())
def test_splitting_loses_no_word(text):
    def letters(text):
        return [sign for sign in text if sign.isalpha()]

    assert letters("".join(split(text))) == letters(text) or "but" in text.lower()


def test_a_trend_is_against_all_reviews():
    def review(month, stars=1.0):
        return Node("", "Review", "", properties={"date": f"2026-{month:02}-01", "rating": stars})

    timeline = Timeline([review(month) for month in range(1, 13)])
    late = timeline.demand([review(11), review(11, 2.0), review(12, 2.0), review(12, 3.0)])
    assert late[:4] == (4, 2.0, "rising", {"2026-11": 2, "2026-12": 2})
    assert timeline.demand([review(month) for month in (1, 2, 11, 12)]).trend == "steady"
    assert timeline.demand([review(12)] * 3).trend is None


@pytest.mark.parametrize("seed", range(3))
def test_groups_are_whole_though_sentences_are_compared_in_parts(seed, monkeypatch):
    monkeypatch.setattr(clusters, "PART", 40)
    draw = np.random.default_rng(seed)
    topics = draw.integers(6, size=300)
    vectors = np.eye(64)[topics] + draw.normal(0, 0.05, (300, 64))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    groups = clusters.cluster(vectors, sparse.csr_array(np.eye(6)[topics]))
    assert sorted(sorted(group) for group in groups) == sorted(
        np.flatnonzero(topics == topic).tolist() for topic in range(6)
    )
