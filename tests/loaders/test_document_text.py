from documents import Reading

STORIES = [
    "As a guest, I want to ring the bell, so that someone comes.",
    "As a guard I'd like a list of guests",
    "Night mode for the lobby display",
]


def test_each_line_of_a_list_is_an_item_and_a_shared_tag_is_no_key(write):
    found = Reading(write("stories.txt", "".join(f"#G7# {s}\r\n\r\n" for s in STORIES)))
    assert (found.texts, found.batch.read) == (STORIES, 3)
    assert all(key.startswith("R-") for key in found.items)


def test_tags_that_differ_are_keys_and_short_lines_group_them(write):
    found = Reading(write("stories.txt", f"Lobby:\n#US1# {STORIES[0]}\nUS2\t{STORIES[1]}\n"))
    assert found.keyed == {"US1": STORIES[0], "US2": STORIES[1]}
    assert found.sections == ["Lobby"]


def test_the_numbers_of_one_list_are_its_keys(write):
    found = Reading(write("list.txt", "1. Open with a badge\n2. Lock at night\n3. Log entries\n"))
    assert found.keyed == {"1": "Open with a badge", "2": "Lock at night", "3": "Log entries"}


def test_a_wrapped_specification_is_read_in_whole_paragraphs(write):
    text = """\
1. Introduction

   This document describes the door of the main building, and how the
   staff will use it.

2. Behaviour

2.1 Locking

   2.1.1 The door shall lock within two seconds after it was closed by
         Security or by a guest. (M)
   2.1.2 The door shall stay locked until one of these is shown to the
         reader: (O)
         a) a badge
         b) a key
   2.1.3 Intentionally deleted.
"""
    found = Reading(write("spec.txt", text))
    assert found.keyed == {
        "2.1.1": "The door shall lock within two seconds after it was closed by Security or by a "
        "guest.",
        "2.1.2": "The door shall stay locked until one of these is shown to the reader:\n"
        "a) a badge\nb) a key",
    }
    assert [item.text("priority") for item in found.items.values()] == ["M", "O"]
    assert found.sections == ["2 Behaviour", "2.1 Locking"]
