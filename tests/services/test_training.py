import subprocess
import sys

import numpy as np
import pytest
from labelled import LABELS, ROWS, TEXTS, UNSEEN, need_the_extra, table

from reqgraph import ReqgraphError
from reqgraph.errors import MissingModelError
from reqgraph.services.training import trial
from reqgraph.services.training.adopted import adopted
from reqgraph.services.training.models import MODELS, OF_THE_PAPER, Settings, new_model
from reqgraph.services.training.tasks import class_of

need_the_extra()
SMALL_BERT = "sentence-transformers/all-MiniLM-L6-v2"


def fitted(name, texts=TEXTS, labels=LABELS, **settings):
    model = new_model(name, Settings(**settings))
    try:
        model.fit(texts, labels)
    except MissingModelError as error:
        pytest.skip(str(error))
    return model


@pytest.fixture
def train(project, write):
    def train(rows=ROWS, task="quality", models=("logistic",), **options):
        return project.train(write("t.csv", table(rows)), task=task, models=models, **options)

    return train


@pytest.mark.parametrize("name", MODELS)
def test_a_model_learns_and_answers_the_same_alone_in_a_batch_and_after_saving(name, tmp_path):
    model = fitted(name, **{"base": SMALL_BERT, "epochs": 2} if name == "bert" else {})
    texts = [*UNSEEN, "", "the of", "zzz 安全", "invoice", "print passwords quickly " * 120]
    chances = model.chances(texts)
    assert [model.classes[at] for at in chances[:3].argmax(axis=1)] == list(UNSEEN.values())
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert np.vstack([model.chances([text]) for text in texts]) == pytest.approx(chances, abs=1e-5)
    model.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} <= {
        ".json",
        ".npz",
        ".safetensors",
        ".skops",
    }
    (loaded := new_model(name, Settings())).load(tmp_path, model.classes)
    assert loaded.chances(texts) == pytest.approx(chances, abs=1e-6)


@pytest.mark.parametrize("name", ["forest", "cnn", "lstm"])
def test_training_twice_gives_the_same_model(name):
    first, second = (fitted(name, epochs=1).chances(list(UNSEEN)) for _ in range(2))
    assert np.array_equal(first, second)


@pytest.mark.parametrize("name", OF_THE_PAPER)
def test_two_texts_with_no_words_are_survived(name):
    chances = fitted(name, ["the", "123"], ["a", "b"], epochs=1).chances(["of", "new words"])
    assert chances.shape == (2, 2) and chances.sum(axis=1) == pytest.approx(1)


def test_dropping_stop_words_hides_the_ears_keyword():
    texts = ["When doors open, lamps shall shine.", "While doors open, lamps shall shine."]
    assert fitted("logistic", texts, ["a", "b"]).chances(texts) == pytest.approx(0.5)
    kept = fitted("logistic", texts, ["a", "b"], keep_stop_words=True)
    assert kept.chances(texts).argmax(axis=1).tolist() == [0, 1]


def test_tested_labels_change_nothing_but_the_curve():
    train, test = np.arange(36), np.arange(36, 48)
    first, second = (
        trial.on_trial("cnn", Settings(epochs=2), TEXTS, labels)(train, test)
        for labels in (LABELS, LABELS[:36] + ["SE"] * 12)
    )
    assert np.array_equal(first.chances, second.chances)
    assert len(first.curve) == 2 and first.curve != second.curve


def test_a_folder_with_no_model_is_no_base(tmp_path):
    with pytest.raises(ReqgraphError, match="Give --base"):
        new_model("bert", Settings(base=str(tmp_path))).fit(TEXTS, LABELS)


@pytest.mark.parametrize(
    ("task", "cells", "expected"),
    [
        ("type", ["SE"], "non-functional"),
        ("type", ["FR"], "functional"),
        ("quality", ["F"], "functional"),
        ("quality", ["", "Functional"], "functional"),
        ("quality", ["NFR"], ""),
        ("quality", ["Data Safety"], "data-safety"),
        ("pattern", ["Unwanted behavior"], "unwanted-behaviour"),
        ("review-intent", ["Feature request"], "feature"),
    ],
)
def test_labels_mean_the_ontologys_values(task, cells, expected):
    assert class_of(task, *cells) == expected


def test_a_model_is_used_only_from_adoption_to_reset(project, train):
    train()
    assert adopted(project.folder, "quality") is None
    project.train(task="quality", adopt=True)
    train(models=["tree"])
    model = adopted(project.folder, "quality")
    assert (model.name, model.classes) == ("logistic", ("functional", "performance", "security"))
    assert model.chances(list(UNSEEN)).argmax(axis=1).tolist() == [2, 1, 0]
    assert model.chances([]).shape == (0, 3)
    project.train(task="quality", reset=True)
    assert adopted(project.folder, "quality") is None
    assert len(list(project.folder.glob("models/quality/*/"))) == 1


def test_only_a_quality_may_be_a_teams_own(project, train):
    rows = [(*row[:2], row[2].replace("SE", "Safety")) for row in ROWS]
    assert "safety" in train(rows, adopt=True).card.classes
    with pytest.raises(ReqgraphError, match="classes safety"):
        train(rows, task="type", adopt=True)
    train(rows, task="type")
    with pytest.raises(ReqgraphError, match="one of: functional, non-functional"):
        project.train(task="type", adopt=True)


def test_a_model_no_better_than_the_majority_is_not_saved(project, train):
    with pytest.raises(ReqgraphError, match="none was saved"):
        train([(row[0], "The same.", row[2]) for row in ROWS], adopt=True)
    assert not project.folder.exists()


def test_a_failed_save_leaves_the_old_model_and_nothing_else(project, train, monkeypatch):
    train(adopt=True)
    before = set(project.folder.rglob("*"))

    def fail(*arguments, **options):
        raise OSError("No space left on device")

    monkeypatch.setattr("skops.io.dump", fail)
    with pytest.raises(OSError, match="No space"):
        train(models=["tree"], adopt=True)
    assert set(project.folder.rglob("*")) == before
    assert adopted(project.folder, "quality").name == "logistic"


@pytest.mark.parametrize("file", ["adopted.json", "*/model.skops", "*/lexicon.json"])
def test_a_damaged_model_names_the_fix_and_the_fix_works(project, train, file):
    train(adopt=True)
    (path,) = project.folder.glob(f"models/quality/{file}")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ReqgraphError, match=r"damaged.*--adopt.*--reset"):
        adopted(project.folder, "quality")
    train(adopt=True)
    assert adopted(project.folder, "quality")


def test_a_missing_library_names_the_extra(project, train, monkeypatch):
    train(adopt=True)
    monkeypatch.setitem(sys.modules, "skops.io", None)
    for work in (train, lambda: adopted(project.folder, "quality")):
        with pytest.raises(ReqgraphError, match=r"pip install 'reqgraph\[train\]'"):
            work()


def test_the_help_and_a_project_with_no_model_import_nothing_heavy(tmp_path):
    code = """if True:
        import pathlib, sys, reqgraph.cli
        from reqgraph.services.training.adopted import adopted
        assert adopted(pathlib.Path(sys.argv[1]), "type") is None
        assert not {"numpy", "sklearn", "torch"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
