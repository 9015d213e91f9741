"""Reading a requirement's wording: its parts, its EARS pattern and its faults."""

import csv
import re
import time
from collections import Counter
from math import inf
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import reqgraph.demo
from reqgraph.services.statement import Statement, ears, faults, parse


def test_a_requirement_comes_apart_in_its_authors_words():
    text = "LIFT-7: While the lift is moving, if a Door opens, then the Brake MUST stop the car."
    conditions = (("state", "While", "the lift is moving"), ("unwanted", "if", "a Door opens"))
    assert parse(text) == (
        conditions, "the Brake", "obligation", "MUST", False, "stop", "the car", "", ()
    )  # fmt: skip


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("The kiosk shall allow a guest to print a map.", "The kiosk|print|a map|a guest"),
        ("The kiosk shall let a tour guide book a room.", "The kiosk|book|a room|a tour guide"),
        ("The kiosk shall allow maps to be printed.", "The kiosk|print|maps|"),
        ("Guests shall be able to turn off the sound.", "Guests|turn off|the sound|"),
        ("The invoice shall be sent by the clerk within a day.", "the clerk|send|The invoice|"),
        ("Backups must be encrypted by default.", "|encrypt|Backups|"),
        ("As a nurse, I want to view the rota so that I can plan.", "|view|the rota|nurse"),
        ("Export to PDF", "|export|to PDF|"),
        ("1. Export to PDF", "|export|to PDF|"),
        ("3.2.1 The pump should stop.", "The pump|stop||"),
        ("Pumps wear out. The log may grow. The pump shall stop.", "The pump|stop||"),
        ("If the lid can move the oven shall lock it.", "the oven|lock|it|"),
        (
            "When it rains, the roof, vents and door shall close.",
            "the roof, vents and door|close||",
        ),
        ("The CAN bus will carry the speed.", "The CAN bus|carry|the speed|"),
        ("The gateway stores each reading.", "The gateway|store|each reading|"),
    ],
)
def test_who_does_what(text, parts):
    said = parse(text)
    assert [said.actor, said.action, said.object, said.beneficiary] == parts.split("|")


@pytest.mark.parametrize(
    ("text", "modality", "negated"),
    [
        ("The app shall never store the PIN.", "obligation", True),
        ("No guest may open the safe.", "permission", True),
        ("Guests can't open the safe.", "permission", True),
        ("The lock should prevent guests from opening the safe.", "recommendation", True),
        ("If the PIN is not set, the app will ask for one.", "statement", False),
        ("The app shall not only store the PIN but hash it.", "obligation", False),
        ("As a guest, I don't want to see adverts.", "", True),
        ("Do not store the PIN", "", True),
    ],
)
def test_modality_and_polarity(text, modality, negated):
    assert (parse(text).modality, parse(text).negated) == (modality, negated)


@pytest.mark.parametrize(
    ("words", "low", "high", "unit"),
    [
        ("within 300 ms", -inf, 0.3, "s"),
        ("no less than two hours", 7200, inf, "s"),
        ("between 2 and 5 minutes", 120, 300, "s"),
        ("between 500 ms and 2 s", 0.5, 2, "s"),
        ("10-20 cm", 0.1, 0.2, "m"),
        ("at least 1,500 concurrent users", 1500, inf, "user"),
        ("exactly twenty-five entries", 25, 25, "entry"),
        ("two hundred and fifty g", 0.25, 0.25, "kg"),
        ("up to 2 KiB", -inf, 2048, "B"),
        ("8 Mb/s", 1e6, 1e6, "B/s"),
        ("at most $1.5 million", -inf, 1.5e6, "USD"),
        ("99.5% or more", 99.5, inf, "%"),
        ("120 times per minute", 2, 2, "Hz"),
        ("below 212 °F", -inf, 100, "°C"),
        ("from -20 to 40 °C", -20, 40, "°C"),
        ("<= 36 km/h", -inf, 10, "m/s"),
        ("50 ± 2 Hz", 48, 52, "Hz"),
        ("±-2 mm", -0.002, 0.002, "m"),
        ("not exceed 3 kg", -inf, 3, "kg"),
    ],
)
def test_quantities_are_ranges_in_a_base_unit(words, low, high, unit):
    assert parse(f"The rig shall hold {words}.").quantities == ((words, low, high, unit),)


def test_versions_keys_and_clock_times_are_no_quantities():
    text = "R-12 The app shall use TLS 1.3 on Windows 11 laptops at 10:30 for one of the sites."
    assert parse(text).quantities == ()


@pytest.mark.parametrize(
    ("text", "pattern", "conforms"),
    [
        ("The oven shall show the time.", "ubiquitous", True),
        ("When the timer ends, the oven shall beep.", "event-driven", True),
        ("While the door is open, the oven shall light the lamp.", "state-driven", True),
        ("If the fan fails, then the oven shall stop.", "unwanted-behaviour", True),
        ("Where a grill is fitted, the oven shall offer toasting.", "optional-feature", True),
        ("While it is hot, when the door opens, the oven shall beep.", "complex", True),
        ("When it is hot and when the door opens, the oven shall beep.", "event-driven", True),
        ("The oven shall check if the door is shut.", "ubiquitous", True),
        ("The oven shall save the clock once every minute.", "ubiquitous", True),
        ("The oven shall stop in case of overheating.", "unwanted-behaviour", False),
        ("On receipt of a recipe, the oven shall preheat.", "event-driven", False),
        ("The oven shall lock the door during cleaning.", "state-driven", False),
        ("A sensor failure shall not cause a fire.", "unwanted-behaviour", False),
        ("As a cook I want to save a recipe.", "ubiquitous", False),
    ],
)
def test_patterns(text, pattern, conforms):
    found = ears(text)
    assert (found.pattern, found.conforms, not found.why) == (pattern, conforms, conforms)


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("K-1: The oven must beep. It is loud.", "K-1: The oven shall beep. It is loud."),
        ("If the fan fails, the oven shall stop.", "If the fan fails, then the oven shall stop."),
        ("The oven must stop if the fan fails.", "If the fan fails, then the oven shall stop."),
        ("The oven should beep when the timer ends.", ""),
        ("The oven shall not beep when the timer ends.", ""),
        ("The oven shall heat only if the door is shut.", ""),
        ("The oven shall heat unless the door is open.", ""),
        ("The oven shall beep or flash when the timer ends.", ""),
        ("The oven shall beep when the timer ends and dim the lamp.", ""),
        ("The oven shall stop the fan when it overheats.", ""),
        ("The oven shall list dishes cooked while the grill is on.", ""),
        ("The oven shall allow a cook to leave when the timer runs.", ""),
        ("The oven shall ask the cook if the dish is done.", ""),
        ("The oven shall remember when the door opened.", ""),
        ("The oven shall heat solely if the door is shut.", ""),
        ("The oven shall count from when the door opens.", ""),
        ("The oven shall display the hint “Stop if the dish is brown”.", ""),
        ("The oven shall use red while the other oven uses blue.", ""),
        (
            "The oven shall show a hint when a cook waits.",
            "When a cook waits, the oven shall show a hint.",
        ),
    ],
)
def test_a_rewording_is_offered_only_where_the_meaning_is_safe(text, suggestion):
    assert ears(text).suggestion == suggestion


@pytest.mark.parametrize(
    "text",
    ["", "Der Nutzer will die Datei in PDF speichern.", "Esporta in PDF", "系统应在5秒内响应。"],
)
def test_other_languages_are_left_alone(text):
    assert (parse(text), ears(text).pattern, faults(text)) == (Statement(), "", [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The till shall print several copies.", [("vague", "several")]),
        ("The till shall be fast.", [("unmeasurable", "fast")]),
        ("The till shall round up if possible.", [("loophole", "if possible")]),
        ("The till shall hold TBD notes.", [("placeholder", "TBD")]),
        ("Refunds shall be approved.", [("no-actor", "shall be approved")]),
        ("The till shall beep and the door shall open.", [("compound", "and the door shall")]),
        ("The till shall beep. The till shall print.", [("compound", "The till shall")]),
        ("The till shall be fast: under 2 s a sale.", []),
        ("Refunds shall be approved by a manager.", []),
        ("Receipts shall be stored for a year.", []),
        ('The till shall show "please be quick" on the Easy Pay screen.', []),
        ("The till shall keep receipts as required by the tax code.", []),
        ("As a cashier I want to find a price quickly.", []),
        ("Add quick filters", []),
    ],
)
def test_faults(text, expected):
    assert [(fault.kind, fault.words) for fault in faults(text)] == expected


def test_only_the_planted_faults_of_the_demo_are_flagged():
    table = Path(reqgraph.demo.__file__).with_name("bank") / "requirements.csv"
    rows = csv.DictReader(table.read_text("utf-8").splitlines())
    flagged = [row["ID"] for row in rows if faults(row["Description"])]
    assert flagged == ["PAY-9", "PAY-13", "BUD-5", "NFR-6"]


PIECES = (
    "the|The|oven|shall|must|ſhall|İf|ıf|can't|not|be|allow|let|to|if|If|when|While|then|and|,|.|("
    '|"|\n|5|fıve|1,000|2e9|-|±|$|ms|K|hundred|half a|between|at most|per|fast|TBD|sent|by'
    "|As a cook I want"
)
SOUP = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=20).map(" ".join)


@seed(1)
@settings(max_examples=500, deadline=None, database=None)
@given(SOUP | SOUP.map("The oven shall {}".format) | st.text())
def test_any_text_is_read_and_quoted_exactly(text):
    said = parse(text)
    quoted = [said.actor, said.modal, said.object, said.beneficiary]
    quoted += [words for condition in said.conditions for words in condition[1:]]
    assert all(words in text for words in quoted)
    assert all(q.words in text and q.low <= q.high for q in said.quantities)
    assert all(text[f.start : f.start + len(f.words)] == f.words for f in faults(text))
    assert 0 <= ears(text).score <= 1


@seed(2)
@settings(max_examples=300, deadline=None, database=None)
@given(
    st.sampled_from(["The oven", "Ovens", "No oven", "A-1: The oven", "If it is hot, the oven"]),
    st.sampled_from(["shall", "must", "must not", "should"]),
    st.sampled_from(["beep", "stop the fan", "beep and flash", "wait 5 s", "be cleaned"]),
    st.sampled_from(["", " if the fan fails", " when a dish is done", " while it is on"]),
    st.sampled_from(["", ".", ". Cooks like this."]),
)
def test_a_suggestion_conforms_and_keeps_every_word(subject, modal, response, condition, end):
    def words(text):
        return Counter(re.findall(r"\w+", re.sub("must|shall|then", "", text.lower())))

    text = f"{subject} {modal} {response}{condition}{end}"
    if suggestion := ears(text).suggestion:
        assert ears(suggestion).conforms and modal != "should"
        assert words(suggestion) == words(text)


@pytest.mark.parametrize("piece", [" ", "\n", "(", "1,", "if ", "a", "and ", "It must be fast. "])
def test_a_million_characters_take_seconds(piece):
    text = "The oven shall " + piece * (1_000_000 // len(piece))
    start = time.process_time()
    ears(text), faults(text)
    assert time.process_time() - start < 10


@pytest.mark.parametrize(
    ("text", "actor", "pattern"),
    [
        ("Oven: Door alarm\nWhen the door opens, the oven shall beep.", "the oven", "event-driven"),
        ("Clock\r\nThe oven shall show the time.", "The oven", "ubiquitous"),
        ("When the door opens\nThe oven shall beep.", "The oven", "event-driven"),
        ("The Smart\nOven shall show the time.", "The Smart\nOven", "ubiquitous"),
        ("The door of\nthe oven shall lock.", "The door of\nthe oven", "ubiquitous"),
    ],
)
def test_a_heading_is_left_out_but_a_wrapped_line_is_not(text, actor, pattern):
    assert (parse(text).actor, ears(text).pattern) == (actor, pattern)
