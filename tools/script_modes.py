"""Prints the share of scripts in each mode. Run it from the checkout:

python -m tools.script_modes [FOLDER]

A use is one script in one processor or loop condition of a file, with the ports that it has there.
A distinct script counts under the slowest mode of any of its uses.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ppl.runtime.activities.base import Activity
from ppl.taverna.diagnostics import WorkflowError
from ppl.taverna.model import Nested, Workflow
from ppl.taverna.readers import read
from ppl.taverna.services.base import Site
from ppl.taverna.services.script import Script
from tests.shared import CORPUS

MODES = ("column", "python", "jvm")


def uses(workflow: Workflow, seen: set[Workflow]) -> Iterator[tuple[Script, Activity]]:
    if workflow in seen:
        return
    seen.add(workflow)
    for processor in workflow.processors:
        for binding in processor.activities:
            service = binding.service
            if isinstance(service, Nested):
                yield from uses(service.workflow, seen)
            elif isinstance(service, Script):
                connected = tuple(p for p in service.inputs if p.name in binding.input_map.values())
                yield service, service.build(Site(processor.name, connected, service.outputs))
        if processor.loop and isinstance(condition := processor.loop.condition, Script):
            yield condition, condition.build(Site(processor.name, condition.inputs, ()))


def survey(folder: Path) -> list[tuple[Script, Activity]]:
    found = []
    for path in sorted([*folder.rglob("*.t2flow"), *folder.rglob("*.wfbundle")]):
        try:
            found += uses(read(path).workflow, set())
        except WorkflowError as error:
            print(f"{path}: {error}", file=sys.stderr)
    return found


def shares(found: list[tuple[Script, Activity]]) -> tuple[Counter[str], Counter[str]]:
    """How many uses, and how many distinct scripts, are in each mode."""
    by_speed = sorted(found, key=lambda use: MODES.index(use[1].mode()))
    slowest = {script.text: activity.mode() for script, activity in by_speed}
    return Counter(activity.mode() for _, activity in found), Counter(slowest.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?", default=CORPUS)
    found = survey(parser.parse_args().folder)
    counts = shares(found)
    print(f"{'':12}{'uses':>14}{'distinct':>14}")
    for name, modes in (*((mode, [mode]) for mode in MODES), ("without JVM", MODES[:2])):
        numbers = [(sum(count[mode] for mode in modes), count.total() or 1) for count in counts]
        print(f"{name:12}" + "".join(f"{part:7}{part / total:7.1%}" for part, total in numbers))
    print("\nLeft to the JVM because of:")
    reasons = (activity.declined for _, activity in found if activity.mode() == "jvm")
    for reason, number in Counter(reason.split(" (line")[0] for reason in reasons).most_common():
        print(f"{number:5}  {reason}")


if __name__ == "__main__":
    main()
