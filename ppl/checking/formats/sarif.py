"""SARIF 2.1.0, for code scanning and editors."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ppl.checking.codes import TITLES
from ppl.checking.places import place_of
from ppl.checking.verdict import Verdict
from ppl.runtime import __version__
from ppl.taverna.diagnostics import Diagnostic

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def _result(path: Path, diagnostic: Diagnostic, strict: bool) -> dict[str, Any]:
    file, line, message = place_of(path, diagnostic)
    uri = file.as_uri() if file.is_absolute() else quote(os.fsencode(file))
    location: dict[str, Any] = {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}
    }
    if diagnostic.processor:
        location["logicalLocations"] = [{"fullyQualifiedName": diagnostic.processor}]
    # Otherwise "[text](target)" in a name would be shown as a link.
    text = message.replace("](", "\\](")
    return {
        "ruleId": diagnostic.code,
        "level": "error" if strict else diagnostic.severity,
        "message": {"text": text},
        "locations": [location],
    }


def render(verdicts: Sequence[Verdict], strict: bool) -> str:
    results = [
        _result(v.path, diagnostic, strict) for v in verdicts for diagnostic in v.diagnostics
    ]
    codes = sorted({result["ruleId"] for result in results})
    rules = [{"id": code, "shortDescription": {"text": TITLES.get(code, code)}} for code in codes]
    run = {"tool": {"driver": {"name": "ppl", "version": __version__, "rules": rules}}}
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run | {"results": results}]}
    return json.dumps(log, indent=2)
