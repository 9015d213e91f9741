"""Learning dependencies from a shop in which whatever uses a thing requires its creation."""

# ruff: noqa: E402
import json
from functools import partial

import numpy as np
import pytest
from labelled import need_the_extra, table

need_the_extra()

from reqgraph import ReqgraphError
from reqgraph.errors import MissingModelError
from reqgraph.kg.stores import open_store
from reqgraph.services.evaluation.folds import Fold
from reqgraph.services.pairs import swarm
from reqgraph.services.pairs.backbone import Backbone, Parse
from reqgraph.services.pairs.bases import BASES
from reqgraph.services.pairs.bert import fit_bert
from reqgraph.services.pairs.examples import INDEPENDENT, Labelled, read_examples
from reqgraph.services.pairs.fitted import Fitted
from reqgraph.services.pairs.stacking import best_subset, fit_stacking, unlike
from reqgraph.services.pairs.swarm import fly
from reqgraph.services.pairs.trial import on_trial, splits
from reqgraph.services.service import Learning, PairRow
from reqgraph.services.training.bert import open_base

SMALL_BERT = "sentence-transformers/all-MiniLM-L6-v2"
THINGS = "invoice order coupon basket parcel receipt report ticket voucher contract label catalog"
SHOP = {
    f"{verb}-{thing}": f"The {who} shall {verb} the {thing}."
    for thing in THINGS.split()
    for who, verb in (("clerk", "create"), ("customer", "print"), ("manager", "delete"))
}
LINKS = [(key, "requires", "create-" + key.split("-")[1]) for key in SHOP if "create" not in key]
KNOWN, HIDDEN = LINKS[:-4], LINKS[-4:]
HEADER = ("source", "relation", "target")
ROWS = [PairRow("a row", SHOP[one], SHOP[other], relation) for one, relation, other in LINKS]


@pytest.fixture
def shop(project, write):
    requirements = write("shop.csv", table(SHOP.items(), ("id", "text")))
    project.import_(requirements, write("links.csv", table(KNOWN, HEADER)))
    return project


def labelled(examples):
    texts = [node.text("text") for node in examples.nodes]
    return {(texts[r], texts[c]): label for r, c, label, _ in zip(*examples.pairs, strict=True)}


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Notification", "x triggers y"),  # y follows when x is done
        ("arouse", "y requires x"),  # y must come after x
        ("call", "x calls y"),  # x carries out y on its way
        ("conflict", "x conflictsWith y"),
        ("aggregation", "y isPartOf x"),  # y is a part of x
        ("similar", "x similarTo y"),
        ("required by", "y requires x"),
        ("1", "x dependsOn y"),
    ],
)
def test_a_tables_labels_become_directed_links(label, expected):
    rows = [*ROWS, PairRow("a row", "do x", "do y", label)]
    source, relation, target = expected.split()
    found = labelled(read_examples(None, Learning(rows)))
    assert found[f"do {source}", f"do {target}"] == relation


def test_a_turned_link_keeps_its_opposite_independent_and_bad_rows_are_reported():
    cells = [("do x", "do y", "arouse"), ("do y", "do x", "independent")]
    cells += [(row.second, row.first, "none") for row in ROWS]
    cells += [("do y", "do x", "call"), ("R-9", "do x", "call"), ("do x", "do y", "refines")]
    rows = [PairRow(f"row {at}", *row) for at, row in enumerate(cells)]
    examples = read_examples(None, Learning([*ROWS, *rows]))
    assert labelled(examples)["do y", "do x"] == "requires"
    assert labelled(examples)["do x", "do y"] == INDEPENDENT
    assert [where for where, _ in examples.skipped] == [row.where for row in rows[-3:]]


def test_stacking_finds_the_missing_links_and_leaves_no_trace(shop, parser, run, tmp_path):
    before = set(tmp_path.iterdir())
    done = run("analyze", "--only", "depend", "--method", "stacking", "--json")
    assert json.loads(done.stdout)[0]["method"] == "stacking"
    assert done.stderr == "" and set(tmp_path.iterdir()) == before
    found = {(k.source, k.relation, k.target): k for k in shop.links(status="proposed")}
    assert found.keys() == set(HIDDEN)
    link = found["print-label", "requires", "create-label"]
    assert link.score > 0.5
    assert link.evidence == (
        "print-label: customer | print | label; create-label: clerk | create | label; "
        'both say "label"'
    )


def test_a_rejection_is_learnt_and_not_offered_again(shop):
    shop.reject(shop.link("print-label", "requires", "create-order").id)
    examples = open_store(shop.folder, None).read(lambda graph: read_examples(graph, Learning()))
    assert labelled(examples)[SHOP["print-label"], SHOP["create-order"]] == INDEPENDENT
    offered = {(examples.nodes[r].id, examples.nodes[c].id) for r, c in examples.open}
    assert offered >= {(source, target) for source, _, target in HIDDEN}
    assert not offered & {("print-label", "create-order"), ("create-order", "print-order")}


@pytest.fixture(scope="module")
def base():
    try:
        open_base(SMALL_BERT, "AutoModel")
    except MissingModelError as error:
        pytest.skip(str(error))
    return SMALL_BERT


def test_bert_learns_from_a_table_of_the_papers_labels(project, parser, base, write):
    keys = [key for key in SHOP if "create" not in key][:14]
    sign_in = ("sign-in", "Everyone shall sign in.")
    project.import_(
        write("shop.csv", table([sign_in, *((k, SHOP[k]) for k in keys)], ("id", "text")))
    )
    pairs = write(
        "pairs.csv", table([("sign-in", k, "arouse") for k in keys[:10]], ("Rx", "Ry", "type"))
    )
    project.analyze("depend", method="bert", pairs=pairs, base=base, epochs=2, loss="focal")
    found = {(k.source, k.relation, k.target) for k in project.links(status="proposed")}
    assert {(relation, target) for _, relation, target in found} == {("requires", "sign-in")}
    assert {source for source, _, _ in found} & set(keys[10:])


def test_bert_uses_a_signal_where_the_texts_tell_nothing(base):
    rows = np.arange(80)
    pairs = Labelled(rows, rows, np.where(rows % 2, "calls", INDEPENDENT), np.ones(80))
    signals = [lambda rows, _: {"path similarity": rows % 2}]
    fitted = fit_bert(["a"] * 80, pairs, signals, Learning(base=base, epochs=1))
    even, odd = fitted.odds(fitted.chances(rows[:2], rows[:2]))
    assert even < fitted.threshold()[0] < odd


def test_evaluate_compares_methods_on_a_table_without_a_project(run, write):
    write("pairs.csv", table([(SHOP[a], label, SHOP[b]) for a, label, b in LINKS], HEADER))
    options = "--task depend --models rank --folds 2 --json"
    found = json.loads(run("evaluate", "pairs.csv", *options.split()).stdout)
    assert found["pairs"]["requires"] == len(LINKS)
    f1 = {(result["split"], result["method"]): result["f1"] for result in found["results"]}
    for split in ("random", "unseen"):
        assert f1[split, "rank"] > f1[split, "independent"] == 0


def test_too_few_links_and_misplaced_options_are_refused(bank):
    with pytest.raises(ReqgraphError, match="too few links to learn from: 0"):
        bank.analyze("depend", method="stacking")
    with pytest.raises(ReqgraphError, match="--epochs is for the method bert"):
        bank.analyze("depend", method="stacking", epochs=2)


def test_an_unseen_requirement_is_in_no_training_pair():
    pairs = read_examples(None, Learning(ROWS)).pairs
    for train, test in splits(pairs, 5)["unseen"]:
        assert not {*pairs.rows[test]} & {*pairs.rows[train], *pairs.columns[train]}


def test_nothing_that_is_tested_shapes_the_stack(monkeypatch):
    for name in ("forest", "svr", "tree", "multinomial-nb"):  # only to save time
        monkeypatch.delitem(BASES, name)
    monkeypatch.setattr(swarm, "FINALISTS", 2)
    kinds = [row._replace(label="calls") if "print" in row.first else row for row in ROWS]
    examples = read_examples(None, Learning(kinds))
    pairs, words = examples.pairs, [n.text("text")[:-1].split() for n in examples.nodes]
    parses = [Parse(Backbone((w[1],), (w[3],), (w[5],)), w[1::2]) for w in words]
    train, test = splits(pairs, 5)["unseen"][0]
    honest = on_trial(partial(fit_stacking, parses), pairs)(train, test)
    assert honest.classes == ["calls", INDEPENDENT, "requires"]
    assert np.mean(np.array(honest.classes)[honest.chances.argmax(1)] == pairs.labels[test]) > 0.9

    labels, reworded = pairs.labels.copy(), pairs.rows[test[0]]
    labels[test] = "calls"
    parses[reworded] = Parse(
        Backbone(("clerk",), ("print",), ("zebra",)), ["clerk", "print", "zebra"]
    )
    again = on_trial(partial(fit_stacking, parses), pairs._replace(labels=labels))(train, test)
    others = (pairs.rows[test] != reworded) & (pairs.columns[test] != reworded)
    assert again.chances[others] == pytest.approx(honest.chances[others])


def test_scores_undo_the_sampling_of_independent_pairs():
    labels = np.array(["requires", INDEPENDENT] * 100)
    held = Labelled(labels, labels, labels, np.where(labels == INDEPENDENT, 9.0, 1.0))
    fitted = Fitted(np.unique(labels), None, held, np.full((200, 2), 0.5))
    assert fitted.corrected(np.zeros(1)) == pytest.approx([1 / (1 + 9)], abs=0.005)


def test_the_swarm_finds_a_minimum():
    best = np.array([0.1, 0.9, 0.3, 0.7, 0.5, 0.2])
    assert fly(lambda weights: np.square(weights - best).sum())[-1] == pytest.approx(best, abs=0.03)


def test_the_filter_drops_the_weak_and_a_twin_and_the_search_keeps_the_best():
    random, labels = np.random.default_rng(0), np.arange(200) % 2
    noises = {"good": 0.05, "a": 0.4, "b": 0.4, "c": 0.4}
    scores = {name: labels + random.normal(0, noise, 200) for name, noise in noises.items()}
    scores |= {"twin": scores["a"], "weak": random.random(200)}
    held = {name: np.column_stack([1 - values, values]) for name, values in scores.items()}
    assert sorted(unlike(held, labels)) == ["a", "b", "c", "good"]
    halves = np.split(np.arange(200), 2)
    offered = {name: held[name] for name in ("weak", "good")}
    assert "good" in best_subset(offered, labels, [Fold(*halves), Fold(*halves[::-1])])[0]
