"""The saved questions, each in both query languages."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.query import Language


class Question(NamedTuple):
    name: str
    title: str
    cypher: str
    sparql: str

    @property
    def parameters(self) -> list[str]:
        return sorted(set(re.findall(r"\$(\w+)", self.cypher)))

    def text(self, language: Language, given: Collection[str]) -> str:
        """The query, once it is sure that all its parameters are among those `given`."""
        for name in self.parameters:
            if name not in given:
                raise ReqgraphError(f"{self.name} needs a parameter: --param {name}=VALUE")
        return self.cypher if language == "cypher" else self.sparql


def saved_questions() -> list[Question]:
    saved = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [Question(name, **fields) for name, fields in saved.items()]


def saved_question(name: str) -> Question:
    questions = {question.name: question for question in saved_questions()}
    if name not in questions:
        raise ReqgraphError(f"No saved question is called {name}. {suggest(name, questions)}")
    return questions[name]
