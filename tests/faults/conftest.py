import sys

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]


@pytest.fixture
def small(tmp_path, store_kind):
    from faults.small import small_project

    return small_project(tmp_path / "bank")
