"""Which files of a folder are read, and what happens to the bad ones."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.code import is_source_file, load_code

SAMPLES = sorted((Path(__file__).parent / "code_samples" / "shop").glob("?art.*"))
posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and raw names")


def write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def paths(root: Path) -> list[str]:
    return [node.id for node in load_code(root, "app").nodes if node.kind == "CodeFile"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("folder", [".", "app"])
def test_the_files_read_are_those_that_git_sees(tmp_path, folder):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    names = """a.c top.c x_gen.c build/keep.c app/top.c app/x_gen.c app/keep_gen.c app/mine.c
        app/out/a.c app/out/keep.c app/build/a.c app/deep/x/y/a.c app/deep/x/b.c app/lib/a.c
        app/lib/sub/a.c app/lib/b.go app/secret/a.c app/#a.c app/only/a.c app/only/in/a.c
        app/only/in/b.go app/back/x_gen.c app/back/a.c"""
    write(tmp_path, dict.fromkeys(names.split(), ""))
    write(tmp_path, {
        ".git/info/exclude": "mine.c\n",
        ".gitignore": "/top.c\r\n*_gen.c\nbuild/\n!build/keep.c\napp/secret\n[\n!\nback/\n",
        "app/.gitignore": "!keep_gen.c\nout/*\n!out/keep.c\ndeep/**/a.c  \n\\#a.c\n!back/\n",
        "app/lib/.gitignore": "/a.c\n",
        "app/only/.gitignore": "*\n!*/\n!*.go\n",
    })  # fmt: skip
    command = ["git", "-c", "core.excludesFile=", "ls-files", "--others", "--exclude-standard"]
    seen = subprocess.check_output(command, cwd=tmp_path / folder, text=True).split()
    assert paths(tmp_path / folder) == sorted(n for n in seen if not n.endswith(".gitignore"))


def test_an_ignored_folder_is_read_when_asked_for_by_name(tmp_path):
    write(tmp_path, {".git/HEAD": "", ".gitignore": "vendor/\n", "vendor/lib/a.c": ""})
    assert paths(tmp_path / "vendor" / "lib") == ["a.c"]


def test_installed_and_hidden_code_is_passed_over_and_counted(tmp_path):
    names = "a.py test_a.py b.go notes.txt .reqgraph/a.py node_modules/a.js py/pyvenv.cfg py/a.py"
    write(tmp_path, dict.fromkeys(names.split(), ""))
    steps = []
    batch = load_code(tmp_path, "app", lambda *step: steps.append(step))
    assert [node.id for node in batch.nodes] == ["a.py", "b.go", "test_a.py"]
    assert (batch.read, steps[-1]) == (3, ("Reading code", 3, 3))
    assert batch.notes == [
        "Source files: Python 2, Go 1; tests among them: 1. "
        "Passed over: 1 in other formats, 3 ignored files or folders."
    ]


@posix_only
def test_links_pipes_and_raw_names_stop_nothing(tmp_path):
    write(tmp_path, {"app/a.c": "", "outside/b.c": "", os.fsdecode(b"app/caf\xe9.c"): ""})
    (tmp_path / "app/loop").symlink_to(tmp_path / "app")
    (tmp_path / "app/out").symlink_to(tmp_path / "outside")
    (tmp_path / "app/b.c").symlink_to(tmp_path / "outside/b.c")
    os.mkfifo(tmp_path / "app/pipe.c")
    assert paths(tmp_path / "app") == ["a.c"]
    assert [problem.where for problem in load_code(tmp_path / "app", "app").problems] == [
        "caf\\xe9.c"
    ]


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("big.c", "int a;\n" * 300_000, "2 MB"),
        ("bundle.js", "var a=1;" * 500, "minified"),
        ("lib.min.js", "var a=1;", "minified"),
        ("video.ts", "G@\0\x10\0\0\1" * 99, "binary|not text"),
    ],
    ids=["large", "long lines", "named min", "binary"],
)
def test_a_file_that_is_no_written_code_is_reported(tmp_path, name, text, why):
    write(tmp_path, {name: text, "good.py": ""})
    batch = load_code(tmp_path, "app")
    (problem,) = batch.problems
    assert problem.where == name
    assert any(reason in problem.why for reason in why.split("|"))
    assert ([node.id for node in batch.nodes], batch.read) == (["good.py"], 2)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("A.java", "class A {\n void f() { int = refund(; }\n}\n"),
        ("a.py", "x = 1\ndef refund(:\n    pass\n"),
        ("a.c", "#define MAX 1\nint f(void) { refund(MAX;\n"),
        ("b.c", "#include <stdio.h>\nint f(void) { int x = = refund(); }\n"),
        ("a.go", "package a\nfunc f() { x := := refund() }\n"),
        ("a.kt", "val a = 1\nfun f( { refund() }\n"),
    ],
)
def test_a_broken_file_is_reported_and_its_words_kept(tmp_path, name, text):
    write(tmp_path, {name: text})
    batch = load_code(tmp_path, "app")
    assert [(problem.where, "line 2" in problem.why) for problem in batch.problems] == [
        (name, True)
    ]
    assert any('"refund"' in node.text("document") for node in batch.nodes)


def test_valid_c_with_macros_is_not_called_broken(tmp_path):
    header = """#ifdef __cplusplus\nextern "C" {\n#endif
        int say(const char *format, ...) PRINTF_LIKE(1, 2);
        void f(void) { ADD_PARAM(f, const char *, name); }
        #ifdef __cplusplus\n}\n#endif\n"""
    write(tmp_path, {"a.h": header})
    batch = load_code(tmp_path, "app")
    assert (batch.problems, batch.nodes[0].properties["language"]) == ([], "C")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.js", "refund" + "\n.then()" * 5000),
        ("A.java", "class A {\n" * 3000 + "int refund;" + "}" * 3000),
    ],
    ids=["calls", "classes"],
)
def test_deep_nesting_is_read_to_the_bottom(tmp_path, name, text):
    write(tmp_path, {name: text})
    assert any('"refund"' in node.text("document") for node in load_code(tmp_path, "app").nodes)


def test_a_folder_without_code_names_the_languages(tmp_path):
    write(tmp_path, {"main.rs": ""})
    assert not is_source_file(tmp_path / "main.rs")
    with pytest.raises(ReqgraphError, match=r"Java, Kotlin, C#, Python") as error:
        load_code(tmp_path, "app")
    assert str(tmp_path) in str(error.value)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from(SAMPLES), st.integers(0, 400), st.integers(0, 400), st.text())
def test_no_text_crashes_the_loader(tmp_path_factory, sample, cut, resume, noise):
    path = tmp_path_factory.getbasetemp() / sample.name
    code = sample.read_text()
    path.write_text(code[:cut] + noise + code[resume:], encoding="utf-8")
    batch = load_code(path, "app")
    uris = {node.uri for node in batch.nodes}
    assert len(uris) == len(batch.nodes)
    assert batch.nodes or batch.problems
    assert all({link.source, link.target} <= uris for link in batch.links)
