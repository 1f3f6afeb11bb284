"""Times Python mode against real BeanShell, parsed once and warmed up. Run it from the checkout:

python -m tools.benchmark_scripts

It takes every pure script with a loop among Taverna's recorded invocations, with their recorded
inputs. Both sides are timed by one thread's processor time. It needs javac.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from jpype import JArray, JClass, JObject

from ppl.beanshell import syntax
from ppl.beanshell.parser import parse
from ppl.runtime.activities.base import Workspace
from ppl.runtime.java.ports import variable_name
from ppl.runtime.jvm import jars, machine
from tests.beanshell.modes import FAILS, build, outcome
from tests.beanshell.recorded import invocations
lazy from ppl.runtime.jvm.convert import to_java

GOAL = 3.0
_LOOPS = (syntax.For, syntax.ForEach, syntax.While, syntax.DoWhile)


def looping_scripts():
    """Yields a name, a text, its activity and the rows on which it succeeds."""
    groups = defaultdict(list)
    for case in invocations():
        groups[case.text, case.inputs, case.outputs].append(case)
    seen = set()
    for (text, inputs, outputs), cases in groups.items():
        tree, activity = parse(text), build(text, inputs, outputs)
        if tree in seen or activity.effects() or activity.mode() == "jvm":
            continue
        if any(isinstance(node, _LOOPS) for node in syntax.walk(tree)):
            invoke = activity.open(Workspace())
            if rows := [case.row for case in cases if outcome(invoke, case.row) != FAILS]:
                seen.add(tree)
                yield cases[0].name.rpartition("/")[2], text, activity, rows


def fastest(measure: Callable[[int], float], seconds: float) -> float:
    """The least time for one round, after running for `seconds` to warm up."""
    rounds, spent = 1, 0.0
    while spent < seconds:
        spent += (last := measure(rounds))
        rounds *= 2 if last < seconds / 10 else 1
    return min(measure(rounds) for _ in range(5)) / rounds


def in_python(activity, rows) -> Callable[[int], float]:
    invoke = activity.open(Workspace())

    def measure(rounds: int) -> float:
        start = time.thread_time()
        for row in rows * rounds:
            invoke(*row)
        return time.thread_time() - start

    return measure


def in_beanshell(timer_class, text, activity, rows) -> Callable[[int], float]:
    timer = timer_class(text)
    names = [variable_name(port.name) for port in activity.inputs]
    values = JArray(JObject, 2)([JArray(JObject)(list(map(to_java, row))) for row in rows])
    return lambda rounds: float(timer.seconds(names, values, rounds))


def load_timer(folder: Path):
    (beanshell,) = jars.resolve([jars.BEANSHELL])
    source = Path(__file__).with_name("BeanShellTimer.java")
    subprocess.run(["javac", "--release=17", "-cp", beanshell, "-d", folder, source], check=True)
    loader = machine.class_loader((beanshell, folder))
    return JClass(loader.loadClass("BeanShellTimer"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=2.0, help="BeanShell's warm-up per script")
    seconds = parser.parse_args().seconds
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        timer_class = load_timer(Path(folder))
        print(f"{'script':44}{'BeanShell µs':>14}{'Python µs':>12}{'ratio':>8}")
        for name, text, activity, rows in looping_scripts():
            real = fastest(in_beanshell(timer_class, text, activity, rows), seconds) / len(rows)
            ours = fastest(in_python(activity, rows), seconds / 10) / len(rows)
            ratios.append(real / ours)
            print(f"{name:44.42}{real * 1e6:14.1f}{ours * 1e6:12.1f}{real / ours:8.1f}", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"{len(ratios)} scripts: geometric mean {mean:.1f}x, least {min(ratios):.1f}x")
    return int(mean < GOAL or min(ratios) < 1)


if __name__ == "__main__":
    sys.exit(main())
