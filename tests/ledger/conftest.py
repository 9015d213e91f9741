from datetime import UTC, datetime, timedelta

import pytest
from checkouts import checkout


@pytest.fixture
def clock(monkeypatch):
    """Sets the second at which decisions are made."""
    moment = [0]

    class Clock:
        @staticmethod
        def now(zone):
            return datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=moment[0])

    monkeypatch.setattr("reqgraph.kg.editor.datetime", Clock)
    return lambda second: moment.__setitem__(0, second)


@pytest.fixture
def pair(tmp_path):
    return checkout(tmp_path / "ann"), checkout(tmp_path / "bob", user="bob")
