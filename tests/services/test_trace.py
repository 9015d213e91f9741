import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from reqgraph.services.ranking import pairs
from reqgraph.services.ranking.logistic import cut, fit
from reqgraph.services.text.terms import Terms, language_of


def found(project, status="proposed"):
    return {(k.source, k.relation, k.target_path) for k in project.links(status=status)}


def targets(project):
    project.analyze()
    return {(link.source, link.target) for link in project.links(status="proposed")}


def test_the_demos_proposals_are_mostly_right(demo):
    """The answers are model-labelled, and no part of the training."""
    with Path(__file__).parents[1].joinpath("demo_answers.csv").open() as file:
        answers = {tuple(row.values()) for row in csv.DictReader(file)} - found(demo, "declared")
    for relation in ("implementedBy", "verifiedBy"):
        ours, theirs = ({k for k in links if k[1] == relation} for links in (found(demo), answers))
        assert 2 * len(ours & theirs) / (len(ours) + len(theirs)) > 0.55
    queue = [k for k in demo.queue() if k.target_path]
    first = [(k.source, k.relation, k.target_path) for k in queue[:20]]
    assert len(answers.intersection(first)) >= 16


def test_evidence_names_lines_that_have_the_words(demo, tmp_path):
    (link,) = [k for k in demo.show("CARD-2").links if k.relation == "verifiedBy"]
    lines = (tmp_path / "code" / link.target_path).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if "frozenCardIsDeclinedUntilThawed" in line]
    where = f"in method frozenCardIsDeclinedUntilThawed (line {number})"
    assert link.evidence.startswith(f'"frozen", "card", "decline" {where}')


def test_a_proposal_points_at_the_class_or_at_the_file_that_has_the_words(project, write):
    code = "class Invoice:\n def print_invoice(s): ...\nclass Refund:\n def issue_refund(s): ...\n"
    write("src/other.py", "def unrelated(): ...\n")
    project.import_(
        write("r.csv", "id,text\nA,Issue a refund.\nB,Archive old ledgers.\nC,Be polite.\n"),
        write("src/shop.py", code + "def archive_ledger(): ...\n").parent,
    )
    assert targets(project) == {("A", "shop.Refund"), ("B", "shop.py")}


def test_a_file_that_is_already_linked_is_not_proposed(bank):
    bank.link("R-2", "implementedBy", "CardFreezer.java")
    assert {source for source, _ in targets(bank)} == {"R-1", "R-3"}


def test_stubs_are_not_proposed_as_tests(bank, write, tmp_path):
    for name in ("CardFreezerTest", "CardFreezerStub"):
        write(f"src/test/{name}.java", f"class {name} {{ void freezeCard() {{ check(); }} }}")
    bank.import_(tmp_path / "src")
    assert {t for _, t in targets(bank) if "." not in t} == {"CardFreezerTest"}


def test_words_match_by_their_stem_in_the_texts_language(project, write):
    write("src/Altro.java", "class Altro { void stampa() {} }")
    project.import_(
        write("r.csv", "id,text\nA,Il sistema deve registrare le assenze degli studenti.\n"),
        write("src/X.java", "class X { void registraAssenza(int studente) {} }").parent,
    )
    assert targets(project) == {("A", "X")}


def test_links_teach_what_words_alone_cannot(project, write):
    """Every export goes through Zeta, which shares no word with any requirement."""
    things = [f"{a}{b}o" for a in "bdfgkl" for b in ("am", "ur", "ip", "ol", "ex")]
    rows = [(f"E-{t}", f"Export the {t} as a spreadsheet.") for t in things]
    rows += [(f"D-{t}", f"Delete the {t} forever.") for t in things]
    for thing in things:
        write(f"src/{thing}.py", f"def handle_{thing}(): ...\n")
    project.import_(
        write("r.csv", "id,text\n" + "".join(f"{key},{text}\n" for key, text in rows)),
        write("src/zeta.py", "def run(): ...\n").parent,
    )
    assert "zeta.py" not in {target for _, target in targets(project)}
    links = [f"{kind}-{t},implementedBy,{t}.py" for t in things[:15] for kind in "ED"]
    links += [f"E-{t},implementedBy,zeta.py" for t in things[:15]]
    project.import_(write("l.csv", "source,relation,target\n" + "\n".join(links)))
    taught = {source for source, target in targets(project) if target == "zeta.py"}
    assert taught == {f"E-{t}" for t in things[15:]}
    assert all("the similar E-" in k.evidence for k in project.queue() if k.target == "zeta.py")


def test_rejections_lower_what_is_like_them(project, write):
    things = [f"{a}{b}o" for a in "bdfgkl" for b in ("am", "ur", "ip", "ol", "ex")]
    for thing in things:
        for layer in ("view", "rule"):
            write(f"src/{layer}/{thing}.py", f"def check_{thing}(): ...\n")
    rows = "".join(
        f"{t},The clerk checks each {t} before the nightly ledger run ends.\n" for t in things
    )
    project.import_(write("r.csv", "id,text\n" + rows), write("src/x.py", "").parent)
    project.analyze()

    def lead():
        scores = {k.target: k.score for k in project.queue() if k.source == things[-1]}
        return scores[f"rule/{things[-1]}.py"] - scores.get(f"view/{things[-1]}.py", 0)

    assert lead() == pytest.approx(0, abs=0.02)
    for link in project.queue():
        if link.source in things[:20]:
            (project.approve if link.target.startswith("rule") else project.reject)(link.id)
    project.analyze()
    assert lead() > 0.2


@pytest.mark.parametrize("method", ["rank", "lsi"])
@pytest.mark.parametrize("code", ["", "x = 1\n", "def weather(): ...\n"])
def test_nothing_in_common_gives_no_proposals(project, write, method, code):
    project.import_(write("r.csv", "id,text\nA,Pay a bill.\nB,the\n"), write("a.py", code))
    assert project.analyze(method=method)[0].proposed == 0


def test_a_service_says_what_it_lacks(project, write):
    project.import_(write("r.csv", "id,text\nA,Pay a bill.\n"))
    assert "needs code" in project.analyze("trace")[0].notes[0]


@pytest.mark.parametrize(
    ("text", "language", "terms"),
    [
        (
            "parseXMLFiles for the user_IDs on iOS",
            "english",
            ["pars", "xml", "file", "user", "id", "io"],
        ),
        ("Das System muss die Konten sperren", "german", ["system", "kont", "sperr"]),
        ("冻结卡片", "english", ["冻结", "结卡", "卡片"]),
    ],
)
def test_terms(text, language, terms):
    assert language_of([text]) == language
    assert Terms(language).of(text) == terms


@given(st.integers(0, 1000))
def test_blocks_give_what_whole_products_give(monkeypatch, seed):
    monkeypatch.setattr(pairs, "BLOCK_CELLS", 20)
    left, right = (sparse.random_array(s, density=0.5, rng=seed).tocsr() for s in [(9, 5), (5, 7)])
    whole = (left @ right).toarray()
    best = pairs.nearest(left, right, 3)
    assert np.allclose(np.sort(best.toarray())[:, -3:], np.sort(whole)[:, -3:])
    shortlist = pairs.Pairs.of(best)
    assert np.allclose(shortlist.product(left, right), whole[shortlist.rows, shortlist.columns])


def test_the_fit_recovers_known_weights_and_the_cut_a_clear_gap():
    random = np.random.default_rng(0)
    features = random.normal(size=(20_000, 2))
    labels = random.random(20_000) < 1 / (1 + np.exp(-features @ [2, -1]))
    weights = fit(features, labels, np.ones(20_000), np.zeros(2), np.full(2, 0.1))
    assert weights == pytest.approx([2, -1], abs=0.1)
    assert cut(np.array([0.9, 0.01, 0.8, 0.02, 0.7])) == 0.7
