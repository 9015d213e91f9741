import pytest
from documents import Reading, pdf

from reqgraph.errors import ReqgraphError


def page(number, *lines):
    return [(72, 800, 9, "Door specification, issue 2"), *lines, (280, 40, 9, f"Page {number}")]


def test_statements_run_over_lines_and_pages_without_headers_or_contents(write):
    data = pdf(
        page(1, (72, 700, 14, "Contents"), (72, 680, 10, "1 Requirements ............ 2")),
        page(
            2,
            (72, 700, 14, "1 Requirements"),
            (72, 670, 10, "REQ-1: The door shall lock within two seconds after it was closed by"),
            (72, 658, 10, "Security."),
            (72, 634, 10, "REQ-2: The door shall write each entry to the log that is named in"),
        ),
        page(
            3,
            (72, 700, 10, "REQ-1."),
            (72, 670, 14, "2 Glossary"),
            (72, 650, 10, "Badge: a card."),
        ),
        [],
    )
    found = Reading(write("spec.pdf", data))
    assert found.keyed == {
        "REQ-1": "The door shall lock within two seconds after it was closed by Security.",
        "REQ-2": "The door shall write each entry to the log that is named in REQ-1.",
    }
    assert found.sections == ["1 Requirements"]
    assert "no text layer on page 4" in found.skipped


def test_a_word_broken_at_the_margin_is_mended(write):
    lines = ["The controller shall reset the con-", "troller of the anti-", "theft alarm."]
    found = Reading(write("a.pdf", pdf([(72, 600 - 12 * n, 10, s) for n, s in enumerate(lines)])))
    assert found.texts == ["The controller shall reset the controller of the anti-theft alarm."]


LOCKED = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >>"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf([]), "no text layer.*OCR"),
        (pdf(page(1))[:200], "cut short"),
        (b"", "cut short"),
        (pdf(page(1), trailer=LOCKED), "encrypted.*password"),
    ],
)
def test_an_unreadable_pdf_is_refused_with_the_cause(write, data, cause):
    with pytest.raises(ReqgraphError, match=rf"spec\.pdf .*{cause}"):
        Reading(write("spec.pdf", data))
