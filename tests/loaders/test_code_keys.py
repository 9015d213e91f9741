"""Requirement keys in comments, and which code counts as a test."""

import pytest

from reqgraph.loaders.code import load_code
from reqgraph.ontology.batch import Mention


@pytest.mark.parametrize(
    ("comment", "marked", "incidental"),
    [
        ("See REQ-12.", "", "REQ-12"),
        ("cES1000, cES1005.1: and (UC10E1) SRS_4.2!", "", "cES1000 cES1005.1 UC10E1 SRS_4.2"),
        ("REQ-1/REQ-2, [REQ-3] and REQ-4's AUTH-LOGIN", "", "REQ-1 REQ-2 REQ-3 REQ-4 AUTH-LOGIN"),
        ("Retry 12 times in 3.1 seconds, TODO well-known", "", ""),
        ("@req 12, 3.1 and REQ-4", "12 3.1 REQ-4", ""),
        ("@requirement 12 gives up after 30 tries of UC1", "12", "UC1"),
        ("@satisfies{REQ-1} @verifies [REQ-2], [REQ-3]", "REQ-1 REQ-2 REQ-3", ""),
        ("Requirement: #7.", "7", ""),
        ("Requirements: 2 GB of RAM", "", ""),
        ("Requirements: 2 and 3", "2 3", ""),
        ("Implements: AUTH-LOGIN,\n * REQ-2", "AUTH-LOGIN REQ-2", ""),
        ("@relation(SRS-1, SRS-2, scope=file)", "SRS-1 SRS-2", ""),
        ("Implements: the retry logic", "", ""),
        ("@implements {Foo} @implements {Base64Codec}", "", "Base64Codec"),
        ("Requirements:\n * 1. Be quick\n * 2. Be right", "", ""),
        ("Requirements:\n * REQ-1", "REQ-1", ""),
    ],
)
def test_keys_are_whole_tokens_and_numbers_need_a_marker(tmp_path, comment, marked, incidental):
    (tmp_path / "a.js").write_text(f"/* {comment} */\nconst UC9 = 'REQ-9';")
    found = {mention.source: mention.incidental for mention in load_code(tmp_path, "app").mentions}
    assert found == dict.fromkeys(marked.split(), False) | dict.fromkeys(incidental.split(), True)


def test_a_key_is_mentioned_once_for_the_unit_that_holds_it(tmp_path):
    code = '"""REQ-1."""\nclass Pay:\n    # REQ-2 is hard.\n    # @req REQ-2\n    x=1 # REQ-2\n'
    (tmp_path / "pay.py").write_text(code)
    (tmp_path / "test_pay.py").write_text("\n# REQ-2\n")
    app = "urn:reqgraph:node/app/"
    assert load_code(tmp_path, "app").mentions == [
        Mention("REQ-1", "implementedBy", app + "pay.py/pay.py", "pay.py:1", True),
        Mention("REQ-2", "implementedBy", app + "pay.py/pay.Pay", "pay.py:4", False),
        Mention("REQ-2", "verifiedBy", app + "test_pay.py/test_pay.py", "test_pay.py:2", True),
    ]


TESTS = """src/test/java/A.java app/src/androidTest/A.kt __tests__/a.js es/ut-coverage/a.c
    unit-test/a.c Shop.Tests/A.cs FooTest.java FooIT.java DAOTests.cs test_x.py conftest.py
    x_test.go x.spec.ts x.test.jsx x_unittest.cc"""
PRODUCTION = """Contest.java latest/A.java LabTestResult.java attestation.py test_report/reader.py
    src/main/java/lab/test/LabTest.java lab_tests/a.py contest.go AUDIT.java
    api-spec.js protest.c"""


def test_tests_are_known_by_their_paths(tmp_path):
    for name in (TESTS + " " + PRODUCTION).split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = {node.id: node.properties["test"] for node in load_code(tmp_path, "app").nodes}
    assert found == dict.fromkeys(TESTS.split(), True) | dict.fromkeys(PRODUCTION.split(), False)


@pytest.mark.parametrize(
    ("name", "code", "test"),
    [
        ("A.java", "import static org.junit.Assert.*; class A {}", True),
        ("a.py", "from unittest import TestCase", True),
        ("a.py", "import pytest_like\n# import pytest", False),
        ("A.cs", "using Xunit;", True),
        ("a.cc", "#include <gtest/gtest.h>", True),
        ("a.c", '#include "community.h"', False),
        ("a.ts", "import { it } from 'vitest';", True),
        ("a.go", 'package a\nimport "testing"', True),
    ],
)
def test_tests_are_known_by_their_framework(tmp_path, name, code, test):
    (tmp_path / name).write_text(code + "\n")
    assert {node.properties["test"] for node in load_code(tmp_path, "app").nodes} == {test}


def test_importing_the_tests_folder_itself_gives_tests(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "pay.py").touch()
    assert load_code(tmp_path / "tests", "app").nodes[0].properties["test"] is True
