"""The runs that Taverna recorded."""

import json

from ppl.runtime.values import from_json
from tests.shared import CORPUS, SHARED
from tests.support import plain

RUNS = SHARED / "recorded" / "runs"
NAMES = sorted(case.name for case in RUNS.glob("*")) or ["none"]


def load(name, file):
    return json.loads((RUNS / name / f"{file}.json").read_bytes())


def workflow_of(name):
    return CORPUS / load(name, "case")["workflow"]


def values(ports):
    return {port: from_json(value) for port, value in ports.items()}


def expected(name):
    return plain(values(load(name, "outputs")))
