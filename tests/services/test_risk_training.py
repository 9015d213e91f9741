import json
import random

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from reqgraph import ReqgraphError
from reqgraph.services.risk import learners
from reqgraph.services.risk.model import RiskModel
from reqgraph.services.risk.ordinal import fit_ordinal
from reqgraph.services.risk.study import fold_measures

WORDS = ["Low", "Medium", "High"]


def history(count=120):
    """The level follows from Probability and Impact, and Rank from the level."""
    chance, lines = random.Random(1), ["ID,Text,Probability,Impact,Team,Rank,Owner,Risk level"]
    for n in range(count):
        probability, impact = chance.randrange(100), chance.randrange(3)
        level = 1 + int((probability + 25 * impact) / 30)
        rest = f"{probability},{WORDS[impact]},{chance.choice('abc')},{level * 20 - n % 7},Ann"
        lines.append(f"H-{n},It shall do {n}.,{rest},{level}")
    return "\n".join(lines) + "\n"


def test_the_leak_is_named_and_left_out_and_the_real_causes_are_found(project, write):
    path, models = (
        write("h.csv", history() + "H-X,It shall.,1,Low,a,1,Ann,unsure\n"),
        ["ordinal", "tree"],
    )
    found = project.evaluate(path, task="risk", models=models)
    study = found.risk
    assert [leak.column for leak in study.leaks] == ["Rank"]
    assert found.skipped == [("h.csv, row 122", "unsure names no risk level")]
    assert list(study.importance["ordinal"]) == ["Probability", "Impact", "Team"]
    assert sum(study.importance["baseline"].values()) == pytest.approx(1)
    best, tree = (study.measures[model]["accuracy"] for model in models)
    assert best.mean > 0.85 > tree.mean - 0.1
    assert tree.t_test == pytest.approx(stats.ttest_rel(best.folds, tree.folds).pvalue)
    assert study.measures["majority"]["accuracy"].wilcoxon == 2 / 2**5
    top = next(row for row in study.predictions if row.predicted == 5)
    assert top.drivers[0].column == "Probability" and top.drivers[0].effect > 0
    kept = project.evaluate(path, task="risk", models=["tree"], keep_leaks=True, drop=["team"]).risk
    assert kept.measures["tree"]["accuracy"].mean > 0.95
    assert (
        next(iter(kept.importance["baseline"])) == "Rank"
        and "Team" not in kept.importance["baseline"]
    )


def test_smote_sees_only_the_training_rows(project, write, monkeypatch):
    seen, balanced = [], learners.balanced

    def watched(inputs, levels):
        more = balanced(inputs, levels)
        seen.append((len(levels), len(set(np.bincount(more[1])))))
        return more

    monkeypatch.setattr(learners, "balanced", watched)
    found = project.evaluate(write("h.csv", history()), task="risk", models=["tree"])
    assert sum(rows for rows, _ in seen) == 4 * 120 and {sizes for _, sizes in seen} == {1}
    assert len(found.risk.predictions) == 120


def test_the_seven_measures_match_a_worked_example():
    chances = np.eye(3)[[0, 0, 2, 2]]  # guesses 1, 1, 5, 5 for the levels 1, 2, 5, 5
    found = fold_measures(np.array([1, 2, 5, 5]), np.array([1, 2, 5]), chances)
    assert found == pytest.approx(
        [3 / 4, (5 / 6 + 1 / 2 + 1) / 3, 1 / 2, 2 / 3, 5 / 9, 1 / 2, 1 / 4]
    )


def test_ordinal_regression_recovers_the_model_that_made_the_data():
    chance, weights, cuts = np.random.default_rng(0), np.array([2, -1]), np.array([-2, 0.5, 3])
    inputs = chance.normal(size=(4_000, 2))
    levels = (chance.random((4_000, 1)) > expit(cuts - (inputs @ weights)[:, None])).sum(axis=1)
    assert fit_ordinal(inputs, levels, np.zeros(2, bool)) == pytest.approx(
        [*weights, *cuts], abs=0.15
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("labels", ["1" * 15 + "3" * 14 + "5", "2" * 15 + "4" * 15])
@pytest.mark.parametrize("name", learners.FAMILIES)
def test_every_model_is_the_same_after_saving_without_a_pickle(name, labels, tmp_path):
    rows = [json.dumps({"Cost": f"{n}h", "Team": "ab"[n % 2]}) for n in range(30)]
    (model := RiskModel(name)).fit(rows, list(labels))
    model.save(tmp_path)
    (again := RiskModel(name)).load(tmp_path, model.classes)
    odd = [*rows, json.dumps({"cost": "High", "Team": "new"})]
    assert again.chances(odd) == pytest.approx(model.chances(odd))
    assert again.chances(odd).sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".npy", ".skops", ".txt"}


def test_an_adopted_model_predicts_where_it_has_its_columns(project, write, run):
    rows = "R-1,It shall a.,95,High,\nR-2,It shall b.,3,Low,\n"
    rows += "R-3,It shall c.,,,\nR-4,It shall d.,95,High,1\n"
    project.import_(write("r.csv", "id,text,probability (%),Impact,Risk\n" + rows))
    printed = run(
        "train", write("h.csv", history()), "--task", "risk", "--models", "ordinal"
    ).stdout
    assert "Rank gives the level away" in printed and "Wilcoxon" in printed
    project.analyze("risk")
    assert "predicted" not in {risk.origin for risk in project.risks()}
    project.train(task="risk", adopt=True)
    assert "half or more of the model's columns" in project.analyze("risk")[0].notes[-1]
    found = {risk.id: risk for risk in project.risks()}
    assert [found[f"R-{n}"][3:6:2] for n in range(1, 5)] == [
        (5, "predicted"),
        (1, "predicted"),
        (1, "score"),
        (1, "file"),
    ]
    assert found["R-1"].causes[0].startswith("Probability is 95, not the usual")
    assert found["R-1"].causes[-1].endswith("known value: Team")
    project.train(task="risk", reset=True)
    project.analyze("risk")
    assert project.show("R-1").risk.origin == "score"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Text,Cost\na,1\n", {}, "no column with a usual name for the label"),
        ("Cost,Risk\n1,High\n2,High\n", {}, "must have 2 to"),
        (
            "Text,Rank,Risk\n" + "".join(f"t{n},{n % 2}.{n:02},{1 + n % 2}\n" for n in range(20)),
            {},
            "Rank gives",
        ),
        (history(), {"drop": ["Tema"]}, "no column Tema to drop"),
        (history(), {"models": ["xgbost"]}, "Did you mean xgboost"),
        (history(), {"epochs": 2}, "not for --task risk"),
    ],
    ids=range(6),
)
def test_a_table_that_cannot_teach_is_refused(project, write, text, options, message):
    with pytest.raises(ReqgraphError, match=message):
        project.train(write("h.csv", text), task="risk", **options)
    assert not (project.folder / "models").exists()
