"""What is read from a file of each language."""

from collections import defaultdict
from pathlib import Path

import pytest

from reqgraph.loaders.code import load_code
from reqgraph.ontology.batch import Node
from reqgraph.ontology.document import Entry, unpack

SAMPLES = Path(__file__).parent / "code_samples"
ABOUT = "Holds what a customer buys."
CART = {
    "class": "Cart",
    "inheritance": "Basket Comparable",
    "attribute": "items",
    "method": "total",
    "parameter": "coupon",
    "local": "sum",
    "call": "record",
    "access": "audit discount",
    "type": "Entity Cart List Item Money Coupon",
    "comment": [ABOUT],
    "string": ["cart totalled"],
}
# For each sample: its language, the unit to look at, and how that differs from CART.
EXPECTED = {
    "Cart.java": ("Java", "com.shop.Cart", {"package": "com.shop"}),
    "Cart.kt": ("Kotlin", "com.shop.Cart", {
        "package": "com.shop", "attribute": "items label", "parameter": "owner coupon",
        "type": "Entity Cart List Item Customer Money Coupon",
    }),
    "Cart.cs": ("C#", "Com.Shop.Cart", {
        "package": "Com.Shop", "inheritance": "Basket IComparable", "attribute": "items Label",
        "method": "Total", "call": "Record", "access": "Audit Discount",
    }),
    "cart.py": ("Python", "shop.cart.Cart", {
        "package": "shop.cart", "inheritance": "Basket", "attribute": "label items",
        "parameter": "coupon extras", "local": "amount", "call": "entity record",
        "type": "Coupon Money", "comment": [ABOUT, "Adds up the prices."],
    }),
    "cart.jsx": ("JavaScript", "Cart", {
        "inheritance": "Basket", "attribute": "label items", "parameter": "coupon tax",
        "type": "Bag",
    }),
    "cart.ts": ("TypeScript", "Cart", {
        "attribute": "items owner", "method": "constructor total", "call": "Entity record",
        "type": "Cart Item Customer Coupon Money",
    }),
    "cart.go": ("Go", "shop.Cart", {
        "package": "shop", "inheritance": "Basket", "method": "Total", "parameter": "c coupon",
        "call": "Record", "access": "audit Discount", "type": "Cart Coupon Money Item",
        "comment": ["Cart holds what a customer buys.", "Total adds up the prices."],
    }),
    "cart.h": ("C++", "com.shop.Cart", {
        "package": "com.shop", "access": "std audit discount",
        "type": "T Cart vector Item Money Coupon", "comment": [ABOUT, "Adds up the prices."],
    }),
    "cart.c": ("C", "shop/cart.c", {
        "class": "", "inheritance": "", "attribute": "LIMIT CLAMP OPEN items opened",
        "parameter": "n coupon", "call": "smaller record", "access": "LIMIT discount",
        "type": "state cart cart_t item_t money_t coupon_t",
        "comment": ["Adds up the prices.", "before tax"],
    }),
}  # fmt: skip


def words(node: Node) -> dict[str, set[str]]:
    found = defaultdict(set)
    for entry in unpack(node.text("document")):
        found[entry.field].add(entry.text)
    return dict(found)


def units(path: Path, text: str) -> dict[str, Node]:
    path.write_text(text, encoding="utf-8")
    return {node.id: node for node in load_code(path, "app").nodes}


@pytest.mark.parametrize("name", EXPECTED)
def test_the_same_cart_is_read_in_every_language(name):
    language, unit, differences = EXPECTED[name]
    batch = load_code(SAMPLES, "app")
    (node,) = [n for n in batch.nodes if (n.part, n.id) == (f"shop/{name}", unit)]
    assert batch.problems == []
    assert node.properties["language"] == language
    assert words(node) == {
        field: set(texts.split() if isinstance(texts, str) else texts)
        for field, texts in (CART | differences).items()
        if texts
    }


def test_classes_are_named_by_package_and_outer_class():
    classes = defaultdict(list)
    for node in load_code(SAMPLES, "app").nodes:
        if node.kind == "CodeClass":
            classes[node.part.removeprefix("shop/")].append(node.id)
    assert classes == {
        "Cart.cs": ["Com.Shop.Cart", "Com.Shop.Cart.State"],
        "Cart.java": ["com.shop.Cart", "com.shop.Cart.State"],
        "Cart.kt": ["com.shop.Cart", "com.shop.Cart.State", "com.shop.Till"],
        "cart.go": ["shop.Cart", "shop.Priced"],
        "cart.h": ["com.shop.Cart"],
        "cart.jsx": ["Cart"],
        "cart.py": ["shop.cart.Cart"],
        "cart.ts": ["Cart", "Priced", "State"],
    }


def test_code_outside_classes_belongs_to_the_file():
    files = {node.id: words(node) for node in load_code(SAMPLES, "app").nodes}
    assert files["shop/cart.jsx"] == {
        "attribute": {"LIMIT"},
        "method": {"checkout"},
        "call": {"Receipt"},
        "string": {"Thank you"},
    }
    assert files["shop/cart.h"]["method"] == {"open"}


def test_one_file_is_imported_under_its_name():
    file, cart, _ = load_code(SAMPLES / "shop" / "Cart.java", "app").nodes
    assert (file.kind, file.id) == ("CodeFile", "Cart.java")
    assert file.uri == "urn:reqgraph:node/app/Cart.java/Cart.java"
    assert cart.uri == "urn:reqgraph:node/app/Cart.java/com.shop.Cart"
    assert {**cart.properties, "document": ""} == {
        "name": "Cart",
        "path": "Cart.java",
        "language": "Java",
        "package": "com.shop",
        "line": 6,
        "endLine": 17,
        "test": False,
        "document": "",
    }


def test_a_repeated_word_has_its_first_line_and_a_count(tmp_path):
    file = units(tmp_path / "a.js", "\npay();\npay();\nlog('12', '" + "ab " * 100 + "');")["a.js"]
    pay, _, text = unpack(file.text("document"))
    assert pay == Entry("call", "pay", 2, 2)
    assert (text.field, len(text.text)) == ("string", 200)


def test_anonymous_and_repeated_classes_add_no_node(tmp_path):
    java = units(tmp_path / "A.java", "class A { Object o = new Runnable() { void run() {} }; }")
    assert list(java) == ["A.java", "A"]
    assert words(java["A"])["method"] == {"run"}
    parts = units(tmp_path / "A.cs", "namespace N;\npartial class A { int x; }\nclass A { int y; }")
    assert words(parts["N.A"])["attribute"] == {"x", "y"}


def test_only_the_comments_that_touch_a_class_are_its_own(tmp_path):
    code = "// Loose.\n\n/** Two\n lines. */\n// Note.\nclass A { class B {} }\n/* C. */ class C {}"
    found = units(tmp_path / "A.java", code)
    assert {name: words(node).get("comment") for name, node in found.items()} == {
        "A.java": {"Loose."},
        "A": {"Two lines.", "Note."},
        "A.B": None,
        "C": {"C."},
    }


def test_an_export_macro_does_not_hide_a_class(tmp_path):
    found = units(tmp_path / "a.h", "class SHOP_API Till : public Base {\n Q_OBJECT\n int n;\n};")
    assert words(found["Till"])["inheritance"] == {"Base"}


@pytest.mark.parametrize(
    "header",
    [
        "/*\n * Part of Shop.\n *\n * Copyright (c) 2020 Acme\n *\n"
        " * Licensed under the Apache License, Version 2.0; you may not\n * use this otherwise.\n"
        " *\n * See the License for the governing permissions and\n * limitations.\n */\n"
        "/** Checks a licence. */",
        "// SPDX-License-Identifier: MIT\n\n// Checks a licence.",
        "/**\n * Checks a licence.\n * Copyright 2007 Acme\n */",
    ],
)
def test_a_licence_header_is_left_out_and_a_description_kept(tmp_path, header):
    found = units(tmp_path / "A.java", header + "\nclass A {}")
    comments = [text for node in found.values() for text in words(node).get("comment", ())]
    assert comments == ["Checks a licence."]


def test_a_class_keeps_its_digest_until_it_is_edited(tmp_path):
    path = tmp_path / "A.java"
    before = units(path, "/** Pays. */\nclass A { int x=1; }\nclass B {}")
    moved = units(path, "class B { int y; }\n\n/** Pays. */\nclass A {\n\tint x = 1;\n}\n")
    edited = units(path, "/** Refunds. */\nclass A { int x=1; }\nclass B {}")
    assert before["A"].digest == moved["A"].digest != edited["A"].digest
    assert before["B"].digest == edited["B"].digest != moved["B"].digest
    assert len({found["A.java"].digest for found in (before, moved, edited)}) == 3


def test_editing_a_method_outside_its_type_changes_the_type(tmp_path):
    code = "package p\ntype A struct{}\nfunc (a A) F() int { return 1 }\n"
    before, after = (units(tmp_path / "a.go", text) for text in (code, code.replace("1", "2")))
    assert before["p.A"].digest != after["p.A"].digest


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_how_an_editor_saved_the_file_changes_nothing(tmp_path, encoding, newline):
    code = '# Größe prüfen, für REQ-1.\nclass Maß:\n    """Zählt\n    Stücke."""\n'
    plain = units(tmp_path / "a.py", code)
    (tmp_path / "a.py").write_text(code, encoding=encoding, newline=newline)
    assert load_code(tmp_path, "app").nodes == list(plain.values())
    assert words(plain["a.Maß"])["comment"] == {"Größe prüfen, für REQ-1.", "Zählt Stücke."}
