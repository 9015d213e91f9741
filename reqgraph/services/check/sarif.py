"""Findings as SARIF 2.1.0, with all that GitHub's code scanning requires."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

import orjson

from reqgraph.ontology.batch import digest
from reqgraph.services.check.findings import RULES, Finding, Rule

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
MOST = 25_000  # GitHub refuses a run with more results


def sarif(
    findings: Sequence[Finding], notes: Sequence[str], *, base: str = "", compared: bool = False
) -> bytes:
    """`base` is the path from the repository to the project's root. `compared`: with a baseline."""
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        mark = digest(f"{finding.rule} {finding.fingerprint.about}")
        seen[mark] += 1
        result: dict[str, Any] = {
            "ruleId": finding.rule,
            "level": finding.level,
            "message": _message(finding.message),
            "locations": [_location(finding, base)],
            "partialFingerprints": {"primaryLocationLineHash": f"{mark}:{seen[mark]}"},
        }
        if compared:
            result["baselineState"] = "new" if finding.new else "unchanged"
        results.append(((not finding.new, finding.level), result))
    results.sort(key=lambda ranked: ranked[0])
    if len(results) > MOST:
        notes = [*notes, f"Left out, as the least urgent of too many: {len(results) - MOST:,}"]
    rules = [_rule(name, rule) for name, rule in RULES.items()]
    remarks = [{"level": "note", "message": _message(note)} for note in notes]
    run = {
        "tool": {"driver": {"name": "reqgraph", "version": version("reqgraph"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": remarks}],
        "results": [result for _, result in results[:MOST]],
    }
    log = {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}
    return orjson.dumps(log, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _rule(name: str, rule: Rule) -> dict[str, Any]:
    return {
        "id": name,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.meaning},
        "help": {"text": rule.fix, "markdown": rule.fix},
        "defaultConfiguration": {"level": rule.level},
        "properties": {
            "tags": ["requirements"],
            "precision": "medium" if rule.guess else "very-high",
            "problem.severity": rule.level,
        },
    }


def _location(finding: Finding, base: str) -> dict[str, Any]:
    """GitHub needs a line, so a workbook's findings stand at its first."""
    location: dict[str, Any] = {"logicalLocations": [{"name": finding.id}]}
    if finding.file:
        line, path = finding.line or 1, posixpath.normpath(posixpath.join(base, finding.file))
        location["message"] = _message(finding.where)
        location["physicalLocation"] = {
            "artifactLocation": {"uri": quote(path)},
            "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2},
        }
    return location


def _message(text: str) -> dict[str, str]:
    """In SARIF, brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]\\]", r"\\\g<0>", text))}
