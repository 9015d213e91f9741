"""The report says what is stored, and counts no guess."""

import lxml.html
import pytest
from conftest import live_a_little

from reqgraph import ReqgraphError
from reqgraph.kg.coverage import coverage


def section(path, name):
    return " ".join(lxml.html.parse(path).getroot().get_element_by_id(name).text_content().split())


@pytest.mark.both_stores
def test_a_proposal_is_no_coverage_until_it_is_approved(bank, tmp_path):
    bank.analyze("trace")
    bank.report(path := tmp_path / "r.html")
    assert "With code 0% 0 of 3 requirements 3 only proposed" in section(path, "coverage")
    assert "CardFreezer" not in section(path, "trace")
    (link,) = [link for link in bank.queue() if link.source == "R-2"]
    bank.reject(link.id)
    bank.approve(link.id, note="seen in the code")
    before = bank._store.read(lambda graph: graph.revision())
    bank.report(path)
    assert bank._store.read(lambda graph: graph.revision()) == before
    assert "With code 33% 1 of 3 requirements" in section(path, "coverage")
    assert "Without code: 2 R-1R-3" in section(path, "gaps")
    said = section(path, "decisions")
    assert "reviewer approved R-2 implementedBy cards.CardFreezer seen in the code" in said
    assert "rejected, no longer in force" in said


def test_a_requirement_is_covered_once_all_that_refine_it_are(bank):
    def delegated():
        return len(bank.read(coverage, "implementedBy").delegated)

    for part in ("R-2", "R-3"):
        bank.link(part, "refines", "R-1")
    bank.link("R-2", "implementedBy", "CardFreezer")
    assert delegated() == 0
    bank.link("R-3", "implementedBy", "StatementExport")
    assert delegated() == 1


def test_it_is_written_only_as_html_and_only_of_requirements(project, write, run):
    project.import_(write("a.py", "x = 1"))
    with pytest.raises(ReqgraphError, match="no requirements"):
        project.report(project.root / "r.html")
    assert "must end in .html" in run("report", "r.pdf", status=2).stderr


def test_it_works_offline_filters_and_prints(demo, page, tmp_path):
    live_a_little(demo, tmp_path)
    demo.report(path := tmp_path / "report.html")
    page.goto(path.as_uri())
    assert page.requested == [path.as_uri()]
    for name in ("conflicts", "risk", "needs", "dependencies"):
        assert (
            page.locator(f"#{name}").get_by_text("AUTH-6" if name != "needs" else "PAY-8").count()
        )
    rows = page.locator("#trace tbody tr:not([hidden])")
    assert rows.count() == 59
    page.get_by_label("Filter requirements").fill("idle SESSION")
    assert rows.count() == 2
    page.locator("#gaps").get_by_role("link", name="AUTH-5").first.click()
    assert rows.count() == 59
    assert page.pdf().startswith(b"%PDF")
