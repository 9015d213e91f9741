import pytest

from reqgraph import ReqgraphError
from reqgraph.services.estimates import amount
from reqgraph.settings import read_settings

DEFAULTS = {"weight": 1.0, "on": True}


def test_a_file_saved_by_notepad_overrides_only_what_it_names(write):
    path = write("settings.toml", "\ufeff[risk]\r\nweight = 3\r\n")
    assert read_settings(path, "risk", DEFAULTS) == {"weight": 3, "on": True}
    assert read_settings(path.with_name("none.toml"), "risk", DEFAULTS) == DEFAULTS


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[risk]\nwieght = 2", "Did you mean weight"),
        ("[risk]\nweight = nan", "a number of 0 or more"),
        ("[risk]\non = 1", "true or false"),
        ("weight = 2", "weight is not a section"),
        ("[risk\n", "line 1"),
    ],
)
def test_a_slip_in_the_settings_is_named(write, text, said):
    with pytest.raises(ReqgraphError, match=said):
        read_settings(write("settings.toml", text), "risk", DEFAULTS)


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        ("3,5", (3.5, "")),
        ("0,125", (0.125, "")),
        ("$1,200.50", (1200.5, "")),
        ("5 Days", (5, "days")),
        ("40 %", (40, "%")),
        ("3-5", None),
        ("TBD", None),
    ],
)
def test_amounts_as_people_type_them(cell, read):
    assert amount(cell) == read
