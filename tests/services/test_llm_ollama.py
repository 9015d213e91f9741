"""Each job on a real server. The model is tiny, so this shows the protocol and not the quality."""

import pytest

from reqgraph.services.llm.client import open_client
from reqgraph.services.llm.labelling import label_pairs


@pytest.fixture
def llm(ollama, bank, encoder):
    bank.llm.use(ollama, "smol", workers=1, max_tokens=300)
    return bank.llm


def answered(usage):
    return usage.answered and usage.prompt_tokens and not (usage.failed or usage.malformed)


def test_extracting(llm, bank, write):
    texts = ["Please add a dark mode.", "The app crashes when I open a statement."]
    bank.import_(write("reviews.csv", "content,score\n" + "".join(f"{t},2\n" for t in texts)))
    done = llm.extract()
    assert answered(done.usage)
    assert all(quote in " ".join(texts) for change in bank.changes() for quote in change.quotes)
    assert len(bank.requirements()) == 3


def test_proposing_changes(llm, bank):
    done = llm.ontology("R-1", "R-2")
    assert answered(done.usage)
    assert [change.proposer for change in bank.changes()] == ["smol"] * done.counts["queued"]
    assert bank.ontology.tree().terms == []


def test_labelling(llm, bank):
    client = open_client(bank.folder)
    label_pairs(client, [("A user shall pay a payee.", "A user shall add a payee.")], "dependsOn")
    assert answered(client.usage)


def test_an_opinion_and_a_rewording(llm, bank):
    bank.analyze("trace")
    done = llm.opinion(*(link.id for link in bank.queue()[:2]))
    assert answered(done.usage)
    assert {one.answer for one in done.results} & {"yes", "no", "unsure"}
    done = llm.reword("R-2")
    assert answered(done.usage) and done.results[0].suggestion
