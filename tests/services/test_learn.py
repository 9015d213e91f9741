import csv
import io
import json
from itertools import permutations
from xml.etree import ElementTree

import numpy as np
import pytest
from llm_server import Http

from reqgraph import Project
from reqgraph.errors import MissingModelError, ReqgraphError
from reqgraph.kg.stores import open_store
from reqgraph.services.learn import rankers
from reqgraph.services.learn.loop import Known, Labeller, Scores, loop, measure, pick
from reqgraph.services.ranking.logistic import balance, fit, sigmoid
from reqgraph.services.ranking.model_labels import model_labels

SMALL_BERT = "sentence-transformers/all-MiniLM-L6-v2"
THINGS = ["invoices", "parcels", "coupons", "reviews", "photos", "refunds", "messages", "addresses"]
VERBS = ["list", "sort", "print", "archive", "export"]
HUB = "A member shall sign in."
TEXTS = {"hub": HUB} | {f"{v}-{t}": f"A member shall {v} {t}." for t in THINGS for v in VERBS}
KEYS = [*TEXTS][1:]


def table(head, rows):
    csv.writer(text := io.StringIO()).writerows([head, *rows])
    return text.getvalue()


@pytest.fixture
def shop(project, write):
    """Everything requires signing in, and nothing else. People have said so of some pairs."""
    project.import_(write("shop.csv", table(("id", "text"), TEXTS.items())))
    for key in KEYS[::2][:16]:
        project.link(key, "requires", "hub")
    for one, other in zip(KEYS[1::2][:12], KEYS[::2], strict=False):
        project.reject(project.link(one, "requires", other).id)
    return project


def truthful(data):
    return {"answer": "yes" if data["object"] == HUB else "no"}


def read(project, work):
    return open_store(project.folder, None).read(work)


def in_use(project):
    return read(project, lambda graph: model_labels(graph, "depend"))


def decided(project):
    return [link for link in project.links() if link.status != "proposed"]


def test_the_zone_is_asked_first_then_the_next_most_uncertain_and_each_pair_once():
    chances = {"ab": 0.95, "ac": 0.59, "ca": 0.42, "ad": 0.3, "ae": 0.5, "af": 0.02, "ag": 0.45}
    scores = Scores({tuple(pair): chance for pair, chance in chances.items()}, ())
    assert [*map("".join, pick(scores, {("e", "a")}, 4))] == ["ag", "ca", "ad", "ab"]


def test_the_figures_are_those_worked_out_by_hand():
    chances = {("a", "b"): 0.9, ("c", "a"): 0.4, ("a", "d"): 0.6, ("a", "e"): 0.1}
    truth = {("a", to): to in "bcx" for to in "bcxde"}
    assert measure(Scores(chances, {("a", "b"), ("a", "d")}), truth)[:2] == (0.4, 0.5)


def test_balanced_weights_leave_the_chance_at_the_true_share():
    labels = (np.arange(200) < 20) * 1.0
    weights, offsets = balance(labels, np.ones(200, bool))
    assert weights @ labels == pytest.approx(weights @ (1 - labels), rel=0.05)
    level = fit(np.ones((200, 1)), labels, weights, np.zeros(1), np.full(1, 1e-6), offsets)
    assert sigmoid(level) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("right", "budget", "rounds", "sizes", "adopted", "stop"),
    [
        ([2, 3, 4, 5], 700, None, [400, 200, 100], [True] * 3, "budget"),
        ([2, 3], 700, 1, [400], [True], "rounds"),
        ([2, 3, 1, 4, 4, 3], 5000, None, [400] + [200] * 4, [1, 0, 1, 1, 0], "plateau"),
    ],
)
def test_the_loop_keeps_only_rounds_that_do_no_harm(right, budget, rounds, sizes, adopted, stop):
    """The learner finds as many of the five validation links as `right` says, round by round."""
    truth = {("v", str(at)): at < 5 for at in range(10)}
    pool, finds = dict.fromkeys([*permutations(map(str, range(60)), 2), *truth], 0.5), iter(right)
    seen, outcomes = [], []

    def learner(known):
        seen.append(known.model)
        return Scores(pool, [*truth][: next(finds)])

    labeller = Labeller(lambda batch: dict.fromkeys(batch, True), (400, 200), False)
    assert (
        loop(learner, Known({}, {}), truth, (), labeller, outcomes.append, budget, rounds) == stop
    )
    assert [(o.asked, o.adopted) for o in outcomes[1:]] == [*zip(sizes, adopted, strict=True)]
    kept = {pair for o in outcomes[:-1] if o.adopted for pair in o.answers}
    assert seen[-1].keys() == kept | outcomes[-1].answers.keys()
    assert not seen[-1].keys() & truth.keys()


def test_too_few_labels_and_bad_options_are_explained(bank, run):
    assert (
        "10 dependsOn links and 10 rejections; there are 0 and 0" in run("learn", status=2).stderr
    )
    assert "No rounds yet" in run("learn", "--history").stdout
    run("learn", "--collect", keys="ar")
    assert "there are 1 and 1" in run("learn", status=2).stderr
    for options in ({"budget": 0}, {"plot": "a.png"}, {"service": "refine", "method": "bert"}):
        with pytest.raises(ReqgraphError, match=r"1 or more|\.svg|cannot learn"):
            bank.learn("llm", **options)


def test_a_persons_keys_are_decisions(shop, run, tmp_path):
    before = decided(shop)
    first, second, *_ = shop.learn(lambda _: pytest.fail("asked"), dry_run=True).questions
    assert not shop.learn().rounds
    learnt = json.loads(run("learn", "--json", "--plot", "r.svg", keys="aa?ursq").stdout)
    new = {(k.source, k.target): k.status for k in decided(shop) if k not in before}
    assert new == {
        (first.source, first.target): "approved",
        (second.source, second.target): "rejected",
    }
    assert [(r["asked"], r["answered"]) for r in learnt["rounds"]] == [(0, 0), (3, 2)]
    assert learnt["stopped"] == "labeller" and not in_use(shop)
    assert "Ontology changes" in "".join(ElementTree.parse(tmp_path / "r.svg").getroot().itertext())


@pytest.mark.both_stores
def test_the_validation_set_stays_and_is_never_taught_or_asked(shop, monkeypatch):
    taught, labels = [], rankers._labels
    monkeypatch.setattr(rankers, "_labels", lambda k, *s: taught.append(k) or labels(k, *s))
    shop.learn(lambda question: question.target == "hub", budget=25)
    shop.ontology.propose("addService", "Shipping", approve=True)
    start, *_ = shop.learn(lambda question: question.target == "hub", budget=5).rounds
    assert len({frozenset(known.hidden) for known in taught}) == 1 and len(taught[0].hidden) == 10
    for known in taught:
        assert not {*map(frozenset, known.people)} & {*map(frozenset, known.hidden)}
    assert start.changes == sum(r.changes for r in shop.learn().rounds) == 1


def test_an_answer_on_a_text_that_changed_meanwhile_is_dropped(shop, write):
    def ask(question):
        texts = TEXTS | {question.source: "A member shall leave."}
        shop.import_(write("shop.csv", table(("id", "text"), texts.items())))
        return True

    before = len(decided(shop))
    assert shop.learn(ask, budget=1).stopped == "labeller" and len(decided(shop)) == before


def test_model_labels_teach_but_decide_nothing(shop, scripted_llm, write):
    before = decided(shop)
    assert len(shop.learn("llm", budget=60, dry_run=True).requests) == 60
    assert not scripted_llm.requests
    shop.analyze("depend")
    untaught = {(k.source, k.target): k.score for k in shop.links(status="proposed")}
    scripted_llm.script = truthful
    _, done = shop.learn("llm", budget=60).rounds
    assert (done.labeller, done.answered, done.adopted) == ("scripted", 60, True)
    assert len(in_use(shop)) == 60 and decided(shop) == before

    shop.analyze("depend")
    proposed = shop.links(status="proposed")
    assert {(k.source, k.target): k.score for k in proposed} != untaught
    assert any("a language model said yes" in link.evidence for link in proposed)
    for link in proposed:
        assert link.target != "hub" or "as do" not in link.evidence or "as do 15 o" in link.evidence

    (source, target), *_ = in_use(shop)
    shop.link(target, "requires", source)
    assert len(in_use(shop)) == 59
    shop.import_(write("shop.csv", table(("id", "text"), (TEXTS | {"hub": "Log in."}).items())))
    assert in_use(shop) and not any(in_use(shop).values())


def test_a_labeller_that_lies_is_not_adopted_or_asked_again(shop, scripted_llm):
    scripted_llm.script = lambda data: {"answer": "no" if data["object"] == HUB else "yes"}
    _, done = shop.learn("llm", budget=150).rounds
    assert not done.adopted and not in_use(shop)
    assert shop.learn("llm", budget=20, dry_run=True).usage.cached == 0


def test_no_answer_is_not_a_no_and_the_store_is_free_meanwhile(shop, scripted_llm):
    def script(data):
        Project(shop.folder, user="other").link(KEYS[0], "conflictsWith", KEYS[-1])
        return {"answer": "perhaps"}

    scripted_llm.script = script
    learnt = shop.learn("llm", budget=3)
    assert (learnt.stopped, learnt.usage.malformed, len(learnt.rounds)) == ("labeller", 3, 1)
    assert not read(shop, lambda graph: graph.nodes(kinds=["ModelLabel"]))


def test_failed_calls_show_in_the_exit_status(shop, scripted_llm, run):
    scripted_llm.script = lambda data: Http(500)
    assert "2 failed" in run("learn", "--labeller", "llm", "--budget", "2", status=1).stdout


def test_refine_learns_too(project, write):
    high = [(thing, f"The shop shall manage {thing}.") for thing in THINGS]
    project.import_(write("high.csv", table(("id", "text"), high)), source="high")
    project.import_(write("low.csv", table(("id", "text"), [*TEXTS.items()][1:])), refines="high")
    for key in KEYS[:10]:
        project.link(key, "refines", key.partition("-")[2])
        project.reject(project.link(key, "refines", THINGS[-1]).id)
    learnt = project.learn(lambda q: q.source.endswith(q.target), service="refine", budget=25)
    assert [r.answered for r in learnt.rounds] == [0, 20, 5]
    assert len(project.links(relation="refines")) == 45


def test_bert_never_sees_the_validation_set_and_analyze_uses_the_labels(
    shop, scripted_llm, monkeypatch
):
    from reqgraph.services.learn import bert

    seen, fit_bert = [], bert.fit_bert
    monkeypatch.setattr(bert, "fit_bert", lambda *given: seen.append(given) or fit_bert(*given))
    monkeypatch.setattr("reqgraph.services.learn.loop.Figures.worse_than", lambda *_: False)
    scripted_llm.script, small = truthful, {"method": "bert", "base": SMALL_BERT, "epochs": 1}
    try:
        learnt = shop.learn("llm", budget=20, **small)
    except MissingModelError as error:
        pytest.skip(str(error))
    assert [r.answered for r in learnt.rounds] == [0, 20]
    assert [(sum(g[1].labels == "requires"), len(g[-1].rows)) for g in seen] == [(11, 0), (11, 20)]
    assert "20 labels of a language model" in " ".join(shop.analyze("depend", **small)[0].notes)
