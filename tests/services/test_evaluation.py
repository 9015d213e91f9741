import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import ReqgraphError

for name in ("sklearn", "matplotlib"):
    pytest.importorskip(name, reason=f"{name} is missing: install reqgraph[train]")

from reqgraph.services.evaluation.comparison import Guess, compare  # noqa: E402
from reqgraph.services.evaluation.figures import Epoch, loss_and_accuracy  # noqa: E402
from reqgraph.services.evaluation.folds import Fold, split  # noqa: E402
from reqgraph.services.evaluation.pictures import pictures  # noqa: E402

HALVES = [Fold(np.arange(3, 6), np.arange(3)), Fold(np.arange(3), np.arange(3, 6))]


def answering(classes, first, curve=()):
    """A model that gives example i the chance `first[i]` of the first of two classes."""
    chances = np.column_stack([first, 1 - np.array(first)])
    return lambda train, test: Guess(classes, chances[test], curve)


def test_the_figures_are_those_worked_out_on_paper():
    # True: a a b | a a b. Guessed: a b b | a a a. In the first fold both a rank above the b;
    # in the second, one is above it and one level with it.
    model = answering(("a", "b"), [0.9, 0.4, 0.2, 0.8, 0.6, 0.6])
    best, baseline = compare({"model": model}, list("aabaab"), HALVES).results
    assert best.figures.confusion == [[3, 1], [1, 1]]
    assert best.figures[:3] == pytest.approx((4 / 6, (3 / 4 + 1 / 2) / 2, (1 + 0.75) / 2))
    assert best.figures.classes[1] == pytest.approx(("b", 0.5, 0.5, 0.5, 2, 0.875))
    assert best.fold_accuracy == pytest.approx([2 / 3, 2 / 3])
    assert baseline.model == "majority"
    assert baseline.figures[:3] == pytest.approx((4 / 6, 0.8 / 2, 0.5))
    assert baseline.figures.classes[0][1:3] == pytest.approx((4 / 6, 1))


def test_a_fold_with_higher_scores_throughout_does_not_lower_the_area():
    model = answering(("a", "b"), [0.3, 0.2, 0.1, 0.9, 0.8, 0.7])
    assert compare({"m": model}, list("aabaab"), HALVES).results[
        0
    ].figures.roc_auc == pytest.approx(1)


def test_a_class_that_training_lacks_is_missed_and_the_others_keep_their_columns():
    labels = list("acbacc")

    def knowing(train, test):
        classes = sorted({labels[at] for at in train}, reverse=True)
        meant = [labels[at] if labels[at] in classes else "c" for at in test]
        return Guess(classes, np.array(meant)[:, None] == np.array(classes))

    figures = compare({"knowing": knowing}, labels, HALVES).results[0].figures
    assert figures.confusion == [[2, 0, 0], [0, 0, 1], [0, 0, 3]]


def test_no_model_is_asked_to_learn_a_single_class():
    results = compare({"never called": None}, list("aaabbb"), HALVES).results
    assert [result.figures.accuracy for result in results] == [0, 0]


def test_loss_is_cross_entropy():
    chances = np.array([[0.5, 0.5], [0.75, 0.25], [0.9, 0.1]])
    found = loss_and_accuracy(np.array(list("abz")), ("a", "b"), chances)
    assert found == pytest.approx(((np.log(2) + np.log(4)) / 2, 1 / 3))


@given(
    st.lists(st.tuples(st.sampled_from("aaabbc"), st.integers(0, 7)), min_size=12), st.booleans()
)
def test_each_row_is_tested_once_and_never_with_its_group_or_its_equal_in_training(rows, grouped):
    labels, keys = zip(*rows, ("a", 8), ("b", 9), strict=True)
    found = split(labels, **{"groups" if grouped else "contents": keys})
    assert found.kind == ("grouped" if grouped else "stratified")
    assert sorted(at for fold in found.folds for at in fold.test) == list(range(len(labels)))
    for train, test in found.folds:
        assert len(train) + len(test) == len(labels)
        assert not {keys[at] for at in train} & {keys[at] for at in test}


def test_random_folds_are_stratified_and_say_what_they_hide():
    labels = list("aab" * 10)
    found = split(labels, groups=list("xy" * 15), contents=[0] * 30, random=True)
    assert [sorted(labels[at] for at in test) for _, test in found.folds] == [list("aaaabb")] * 5
    assert "Expect less" in found.notes[0] and found.notes[1].startswith("30 rows have an equal")


def test_few_groups_and_lone_classes_are_noted():
    found = split(list("ababac"), groups=list("xxyyzz"))
    assert found.notes == [
        "The rows allow only 3 folds.",
        "No model can find a class that only one fold has: c.",
    ]
    assert "only one group" in split(list("abab"), groups=list("xxxx"), count=2).notes[0]
    with pytest.raises(ReqgraphError, match="too few"):
        split(list("ab"), contents=["same", "same"])


def test_labels_are_drawn_as_text(recwarn):
    classes = (r"$\nosuch{$", "_安全")
    model = answering(classes, [1, 1, 0] * 2, [Epoch(1, 0.5, 2, 0.4)])
    drawn = pictures(compare({"m": model}, [classes[at] for at in (0, 0, 1) * 2], HALVES))
    assert set(drawn) == {"comparison.png", "confusion-m.png", "roc-m.png", "training-m.png"}
    assert all(png.startswith(b"\x89PNG") for png in drawn.values()) and not recwarn
