"""Backbones of trees that are written out by the rules of Universal Dependencies."""

import pytest
from labelled import need_the_extra

from reqgraph.errors import MissingModelError
from reqgraph.progress import silent
from reqgraph.services.pairs.backbone import Word, joined, parse_of, read_lexicon
from reqgraph.services.pairs.parsers import SPACY_MODEL, from_stanza, parse

need_the_extra()


def tree(text):
    """Each word is lemma/POS/head/relation, with heads counted from 1 as in CoNLL-U."""
    words = (word.split("/") for word in text.split())
    return [Word(form, form, pos, int(head) - 1, relation) for form, pos, head, relation in words]


SYSTEM = "system/NOUN/3/nsubj shall/AUX/3/aux "
TREES = {
    "system | provide | course information": SYSTEM
    + "provide/VERB/0/root static/ADJ/6/amod course/NOUN/6/compound information/NOUN/3/obj",
    "student | customize | notification behaviour": SYSTEM
    + "allow/VERB/0/root student/NOUN/3/obj to/PART/6/mark customize/VERB/3/xcomp "
    "notification/NOUN/8/compound behaviour/NOUN/6/obj",
    "system | allow | refund": SYSTEM + "allow/VERB/0/root refund/NOUN/3/obj",
    "system | ask | user": SYSTEM
    + "ask/VERB/0/root user/NOUN/3/obj to/PART/6/mark wait/VERB/3/xcomp",
    "assistant | correct | homework": "homework/NOUN/3/nsubj:pass be/AUX/3/aux:pass "
    "correct/VERB/0/root by/ADP/5/case assistant/NOUN/3/obl:agent",
    "client | view | bill": "as/ADP/2/case client/NOUN/4/obl i/PRON/4/nsubj want/VERB/0/root "
    "to/PART/6/mark view/VERB/4/xcomp bill/NOUN/6/obj",
    "app | notify | owner": "alert/NOUN/0/root app/NOUN/4/nsubj shall/AUX/4/aux "
    "notify/VERB/1/parataxis owner/NOUN/4/obj",
    "学生 | 提交 | 作业": "系统/NOUN/3/nsubj 应/AUX/3/aux 允许/VERB/0/root 学生/NOUN/3/obj "
    "提交/VERB/3/xcomp 作业/NOUN/5/obj",
    "- | - | -": "",
}


@pytest.mark.parametrize("expected", TREES)
def test_the_backbone_says_who_does_what_to_what(expected):
    assert parse_of(tree(TREES[expected])).backbone.spelled() == expected


def test_a_domain_term_is_one_word_of_its_own_part_of_speech():
    lexicon = read_lexicon("# terms\nTeaching assistant (n)\n\nanswer questions (v)\n助教（n）")
    words = tree(
        "teaching/VERB/2/amod assistant/NOUN/4/nsubj answer/NOUN/4/compound questions/NOUN/0/root"
    )
    expected = (("teaching assistant",), ("answer questions",), (), ())
    assert parse_of(joined(words, lexicon)).backbone == expected
    words = tree("助/VERB/2/amod 教/NOUN/3/nsubj 批改/VERB/0/root 作业/NOUN/3/obj")
    assert parse_of(joined(words, lexicon)).backbone.spelled() == "助教 | 批改 | 作业"


def test_stanzas_sentences_become_one_list_of_words():
    from stanza import Document

    sentences = [tree("Fees/NOUN/0/root"), tree(TREES["system | allow | refund"])]
    document = Document(
        [
            [
                {"id": at, "text": w.form, "upos": w.pos, "head": w.head + 1, "deprel": w.relation}
                for at, w in enumerate(words, 1)
            ]
            for words in sentences
        ]
    )
    words = from_stanza(document)
    assert [word.head for word in words] == [-1, 3, 3, -1, 3]
    assert words[0].lemma == "fees"
    assert parse_of(words).backbone == (("system",), ("allow",), ("refund",), ("fees",))


def test_spacys_labels_give_the_same_backbones(parser):
    expected = {
        "The system shall allow students to customize the notification behaviour.": (
            "student | customize | notification behaviour"
        ),
        "The system shall enable a banker to close accounts.": "banker | close | account",
        "Students shall be allowed to submit homework.": "student | submit | homework",
        "Homework is corrected by the assistant.": "assistant | correct | homework",
        "The user shall be able to log in to the portal.": "user | log in | portal",
        "The screen shall be available.": "screen | available | -",
        "As a client, I want to view my bills, so that I can pay": "client | view | bill",
        "When a card is frozen, the app shall notify the owner.": "app | notify | owner",
        "": "- | - | -",
    }
    found = parse(list(expected), "", silent)
    assert [one.backbone.spelled() for one in found] == list(expected.values())


def test_a_missing_parser_names_its_fix(monkeypatch, tmp_path):
    import stanza

    real = stanza.Pipeline
    monkeypatch.setattr(stanza, "Pipeline", lambda *a, **k: real(*a, dir=str(tmp_path), **k))
    monkeypatch.setenv(SPACY_MODEL, str(tmp_path))
    with pytest.raises(MissingModelError, match="spacy download"):
        parse(["The app shall start."], "", silent)
    with pytest.raises(MissingModelError, match=r"stanza.download\('zh-hans'\)"):
        parse(["系统应允许学生提交作业。"], "", silent)
    assert not any(tmp_path.iterdir())
