"""Links between code units are facts, so a doubtful one is left out."""

import pytest

from reqgraph.loaders.code import load_code


@pytest.fixture
def links(tmp_path):
    def load(files: dict[str, str]) -> set[str]:
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")
        batch = load_code(tmp_path, "app")
        assert batch.problems == []
        assert len(set(batch.links)) == len(batch.links)
        ids = {node.uri: node.id for node in batch.nodes}
        homes = {
            (ids[link.source], ids[link.target])
            for link in batch.links
            if link.relation == "definedIn"
        }
        assert homes == {(node.id, node.part) for node in batch.nodes if node.kind == "CodeClass"}
        return {
            f"{ids[link.source]} {link.relation} {ids[link.target]}"
            for link in batch.links
            if link.relation != "definedIn"
        }

    return load


def test_java_prefers_the_import_then_the_package_then_a_unique_name(links):
    assert links({
        "a/Cart.java": "package a; import b.Item; class Cart extends Base<Tax> { Item i; Cart c;"
                       " Twin t; void f() { Clock.now(); } }",
        "a/Item.java": "package a; class Item {}",
        "a/Base.java": "package a; class Base<Clock> { Clock c; }",
        "b/Item.java": "package b; class Item {} class Base {} class Twin {}",
        "c/Tax.java": "package c; class Tax {} class Twin {} class Clock {}",
    }) == {
        "a/Cart.java uses b/Item.java",
        "a.Cart extends a.Base",
        "a.Cart uses b.Item",
        "a.Cart uses c.Tax",
        "a.Cart uses c.Clock",
    }  # fmt: skip


def test_an_outside_class_is_not_taken_for_a_local_namesake(links):
    assert not links({
        "own/Own.java": "package own; class Date {} class List {} class Process {}",
        "own/A.java": "package own; import java.util.Date; class A { Date d; java.util.List l; }",
        "x/B.java": "package x; import java.util.*; class B { List l; }",
        "x/C.java": "package x; class C { Process p; }",
        "x/d.cs": "class D { List l; }",
    })  # fmt: skip


def test_kotlin_and_java_see_each_other(links):
    assert links({
        "Base.java": "package a; public class Base {}",
        "tax.kt": "package b\nfun tax() = 1",
        "Cart.kt": "package c\nimport a.Base as Root\nimport b.*\nclass Cart : Root() {\n"
                   "  val due = tax()\n}",
    }) == {"Cart.kt uses Base.java", "c.Cart extends a.Base", "c.Cart uses tax.kt"}  # fmt: skip


def test_csharp_sees_outer_and_used_namespaces(links):
    assert links({
        "A.cs": "using System; using Data; using Db = Other.Store;\n"
                "namespace Shop.Web { class Page : IView { Order o; Db d; Task t; } }",
        "B.cs": "namespace Shop { interface IView {} }\nnamespace Data { class Order {} }",
        "C.cs": "namespace Other { class Order {} class Task {} class Store {} }",
    }) == {
        "A.cs uses C.cs",
        "Shop.Web.Page extends Shop.IView",
        "Shop.Web.Page uses Data.Order",
        "Shop.Web.Page uses Other.Store",
    }  # fmt: skip


def test_python_follows_absolute_relative_and_passed_on_imports(links):
    assert links({
        "src/shop/__init__.py": "from .base import Base",
        "src/shop/base.py": "class Base: pass",
        "src/shop/tax.py": "def rate(): pass\ndef open(): pass",
        "src/shop/json.py": "def dumps(): pass",
        "src/shop/yaml.py": "def dump(): pass",
        "src/shop/cart.py": "import json, yaml\nfrom shop import Base\nfrom . import tax as t\n"
                            "class Cart(Base):\n  def f(self): t.rate(); json.dumps(); open()",
        "run.py": "import shop.cart\nshop.cart.Cart()",
    }) == {
        "src/shop/__init__.py uses src/shop/base.py",
        "src/shop/cart.py uses src/shop/__init__.py",
        "src/shop/cart.py uses src/shop/tax.py",
        "src.shop.cart.Cart extends src.shop.base.Base",
        "src.shop.cart.Cart uses src/shop/tax.py",
        "run.py uses src/shop/cart.py",
        "run.py uses src.shop.cart.Cart",
    }  # fmt: skip


def test_a_python_package_can_be_the_imported_folder(links, tmp_path):
    files = {"a.py": f"from {tmp_path.name}.b import go", "b.py": "def go(): pass"}
    assert links(files) == {"a.py uses b.py"}


def test_scripts_follow_imports_and_require(links):
    assert links({
        "lib/index.ts": "export * from './base.js';",
        "lib/base.ts": "export class Base {}\nexport class Component {}",
        "tax.js": "class Tax {}\nmodule.exports = Tax;",
        "cart.tsx": "import { Base as B } from './lib';\nimport { Component } from 'react';\n"
                    "class Cart extends B {}\nclass View extends Component {}",
        "old.js": "const Tax = require('./tax');\nclass Vat extends Tax {}",
    }) == {
        "lib/index.ts uses lib/base.ts",
        "cart.tsx uses lib/index.ts",
        "Cart extends Base",
        "old.js uses tax.js",
        "Vat extends Tax",
        "tax.js uses Tax",
    }  # fmt: skip


def test_go_follows_its_module_path(links):
    assert links({
        "go.mod": "module example.com/shop",
        "errors/errors.go": "package errors\nfunc New() {}",
        "store/store.go": "package store\ntype Row struct{}\nfunc Open() {}",
        "tax.go": "package main\nfunc tax() {}",
        "main.go": 'package main\nimport (\n"errors"\n"example.com/shop/store"\n)\n'
                   "type Cart struct { store.Row }\n"
                   "func main() { store.Open(); errors.New(); tax() }",
    }) == {
        "main.Cart extends store.Row",
        "main.go uses store/store.go",
        "main.go uses tax.go",
    }  # fmt: skip


def test_c_calls_reach_the_definition_and_not_a_stub_or_a_static_namesake(links):
    assert links({
        "inc/pay.h": "int pay(void);",
        "inc/time.h": "int tick(void);",
        "src/pay.c": "int pay(void) { return 1; }\nstatic int fee(void) { return 1; }",
        "src/io.c": "int send(void) { return 1; }",
        "tests/stub.c": "int pay(void) { return 0; }",
        "main.c": '#include "pay.h"\n#include <time.h>\nint main() { pay(); fee(); p->send(); }',
    }) == {"main.c uses inc/pay.h", "main.c uses src/pay.c"}  # fmt: skip


def test_cpp_respects_namespaces(links):
    assert links({
        "a.hpp": "namespace shop { class Base { void f(); }; class vector {}; }",
        "a.cpp": "namespace shop { void Base::f() {} }",
        "b.cpp": "using namespace shop;\nclass Cart : public Base { std::vector<int> v; };",
    }) == {"a.cpp uses shop.Base", "Cart extends shop.Base"}  # fmt: skip
