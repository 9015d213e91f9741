import openpyxl
import pytest

from reqgraph import Project, ReqgraphError

REGISTER = """Risk register,,,,,,,
Risk ID,Description,Affected requirements,Likelihood,Impact,Owner,Status,Mitigation
RK-1,Passwords leak,"R-1, R-2",Likely,Catastrophic,Ann Lee,Open,We must hash them.
RK-2,The card network is slow,R-2,2,2,Bo,Open,We should cache.
RK-3,The archive is late,R-3,5,5,Bo,Closed,We must ask.
RK-4,Staff leave,,3,3,Bo,Open,We should pay.
RK-5,Typing error,R-9,1,1,Bo,Open,
"""


@pytest.mark.both_stores
def test_a_register_is_kept_as_declared_and_wins(bank, write):
    bank.analyze("risk")
    report = bank.import_(write("log.csv", REGISTER))
    assert (report.nodes, report.links) == ({"Risk": 5}, 4)
    assert [why for _, why in report.skipped][1:] == ["nothing is called R-9"]
    for _ in range(2):  # before and after the next analysis
        found = {risk.id: risk for risk in bank.risks()}
        assert found["R-2"][3:8] == (5, None, "file", 4, 5)
        assert [cause[:4] for cause in found["R-2"].causes] == ["RK-1", "RK-2"]
        assert found["R-3"][3:6:2] == (1, "score")
        assert found["R-3"].causes[-1] == "RK-3 in log.csv (Closed): The archive is late"
        bank.analyze("risk")
    kept = bank.show("RK-1").item.properties["columns"]
    assert "We must hash them." in kept and "Ann" not in kept
    bank.retire("log.csv")
    bank.analyze("risk")
    assert {risk.origin for risk in bank.risks()} == {"score"} and len(bank.risks()) == 3


def test_a_register_may_come_first_and_survives_a_backup(project, write, tmp_path):
    project.import_(write("log.csv", REGISTER))
    project.import_(write("r.csv", "id,text\nR-1,It shall work.\nR-3,It shall stop.\n"))
    project.analyze("risk")
    project.export(tmp_path / "backup.ttl")
    (other := Project(tmp_path / "other")).import_(tmp_path / "backup.ttl")
    assert [r.risk for r in other.requirements()] == [5, 1] and other.risks() == project.risks()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Requirement ID,Risk level\nR-1,High\nR-2,Low\n"),
        ("a.csv", "Title,Req,Risk ID,Risk\nLeak,R-1,A1,4\nLag,R-2,A2,2\nTotal,,,6\n"),
        ("a.csv", "Requirement;Risk\nR-1;4\nR-2;2\n"),
        (
            "a.csv",
            "ID,Risk,Requirement,Probability,Impact\n1,Leak,R-1,70%,High\n2,Lag,R-2,0.3,Low\n",
        ),
        (
            "a.csv",
            "Req ID,Risk description,Risk rating,Mitigation\n"
            "R-1,Leak,4,We shall hash.\nR-2,Lag,2,We shall cache.\n",
        ),
        (
            "a.csv",
            "Risk ID,Title,Req,Likelihood,Severity,Risk score\n"
            "A1,Leak,R-1,4,4,16\nA2,Lag,R-2,2,3,6\n",
        ),
        (
            "risks.csv",
            "ID,Description,Related requirements,Risk level\n1,Leak,R-1,H\n2,Lag,R-2,L\n",
        ),
    ],
)
def test_registers_as_teams_keep_them(bank, write, name, text):
    assert bank.import_(write(name, text)).nodes == {"Risk": 2}
    assert [r.risk for r in bank.requirements()] == [4, 2, None]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Requirement ID,Text,Risk ID,Risk level\nQ-1,Export data,RK-1,High\n"),
        (
            "a.csv",
            "ID,Description,Related requirements,Probability,Impact,Risk\nQ-1,Export,R-1,1,2,Low\n",
        ),
        ("risks.csv", "ID,Description,Related requirements,Risk\nQ-1,It shall export.,R-1,Low\n"),
        ("risks.csv", "Requirement ID,Title,Risk\nQ-1,Export,Low\n"),
        ("a.csv", "Risk ID,Hazard,Requirement ID,Requirement text\nH-1,Fire,Q-1,Cooling\n"),
        ("a.csv", "Requirement,Risk\nExport 2 files,High\n"),
        ("a.csv", "ID,Requirement,Risk\nQ-1,Support ISO 20022 and X9,High\n"),
    ],
)
def test_requirements_with_columns_about_risk_stay_requirements(project, write, name, text):
    assert project.import_(write(name, text)).nodes == {"Requirement": 1}


def test_a_register_once_read_as_requirements_does_not_change_unasked(project, write):
    path = write("log.csv", REGISTER)
    project.import_(path, kind="requirements")
    assert project.import_(path).nodes == {"Requirement": 5}
    with pytest.raises(ReqgraphError, match="would retire 5"):
        project.import_(path, kind="table")


def test_any_table_can_be_named_a_register(bank, write):
    path = write("a.csv", "What,Hits,How bad\nLeak,R-1,5\n")
    with pytest.raises(ReqgraphError, match="--map requirements=COLUMN"):
        bank.import_(path, kind="risks")
    bank.import_(
        path, kind="risks", mapping={"text": "What", "requirements": "Hits", "level": "How bad"}
    )
    assert [(risk.id, risk.level) for risk in bank.risks()] == [("R-1", 5)]


def test_a_sheet_of_risks_may_number_its_rows_as_the_requirements_do(project, tmp_path):
    book = openpyxl.Workbook()
    for row in (["ID", "Text"], [1, "It shall work."], [2, "It shall stop."]):
        book.active.append(row)
    sheet = book.create_sheet("risk")
    for row in (["ID", "Description", "Requirement", "Risk level"], [1, "It may not stop", 2, 5]):
        sheet.append(row)
    book.save(tmp_path / "all.xlsx")
    assert project.import_(tmp_path / "all.xlsx").nodes == {"Requirement": 2, "Risk": 1}
    project.analyze("risk")
    assert [project.show(key).risk.level for key in "12"] == [1, 5]
