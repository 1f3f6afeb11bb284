"""The verdicts as one JSON object."""

import json
from collections.abc import Sequence

from ppl.checking.summary import causes
from ppl.checking.verdict import Verdict


def render(verdicts: Sequence[Verdict], strict: bool) -> str:
    report = {
        "workflows": [verdict.to_json() for verdict in verdicts],
        "causes": [cause._asdict() for cause in causes(verdicts)],
    }
    return json.dumps(report, indent=2)
