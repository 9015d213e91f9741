"""A job's instructions and the form of its reply, which is both asked for and checked."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from reqgraph.ontology.schema import SKOS, Schema

TABLE = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text("utf-8"))

Answer = list[dict[str, str]]
"""A reply's records: exactly one, unless the prompt asks for a list."""


class Prompt(NamedTuple):
    """Each field is a text, with `about` and perhaps `choices`. `most` asks for a list."""

    step: str
    task: str
    fields: dict[str, dict[str, Any]]
    most: int = 0

    @property
    def instructions(self) -> str:
        """Some servers hold the model to the schema without showing it."""
        form = TABLE["many"].format(most=self.most) if self.most else TABLE["one"]
        lines = [
            f'- "{name}": {field["about"]}'
            + (f" One of: {', '.join(field['choices'])}." if "choices" in field else "")
            for name, field in self.fields.items()
        ]
        return "\n".join([self.task, TABLE["data"], form, *lines])

    @property
    def schema(self) -> dict[str, Any]:
        record = _object(
            {
                name: {"type": "string"} | ({"enum": f["choices"]} if "choices" in f else {})
                for name, f in self.fields.items()
            }
        )
        items = {"type": "array", "items": record, "maxItems": self.most}
        return _object({"items": items}) if self.most else record

    def read(self, content: str) -> Answer | None:
        try:
            reply = orjson.loads(content)
            records = reply["items"] if self.most else [reply]
        except (ValueError, KeyError, TypeError):
            return None
        if not isinstance(records, list) or len(records) > max(self.most, 1):
            return None
        return records if all(map(self._fits, records)) else None

    def _fits(self, record: object) -> bool:
        return (
            isinstance(record, dict)
            and record.keys() == self.fields.keys()
            and all(
                isinstance(value, str) and value in self.fields[name].get("choices", [value])
                for name, value in record.items()
            )
        )


def prompt(job: str) -> Prompt:
    return Prompt(**TABLE[job])


def meaning(schema: Schema, relation: str) -> str:
    """The ontology's definition, so that the model and the people who decide mean one thing."""
    about = schema.relations[relation].iri, SKOS + "definition"
    found = (
        getattr(quad.object, "value", "")
        for quad in schema.axioms
        if (getattr(quad.subject, "value", ""), quad.predicate.value) == about
    )
    return next(found, f"The subject has the relation {relation} to the object.")


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
