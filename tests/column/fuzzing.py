"""One seeded trial of column mode against real BeanShell."""

from collections import Counter
from random import Random

from tests.column import grammar
from tests.column.harness import check_rule, compare, compiled


def _pattern_script(random):
    text, depth = grammar.pattern_script(random)
    return text, {"out": depth}


KINDS = {"general": grammar.general_script, "list": grammar.list_script, "pattern": _pattern_script}


def trial(kind, seed, size=16):
    """Raises AssertionError on any difference. Returns counts of what was compared."""
    random = Random(f"{kind} {seed}")
    text, outputs = KINDS[kind](random)
    rows = grammar.rows(random, size)
    scalars = [name for name in grammar.INPUTS if random.random() < (0.5 if name == "b" else 0.1)]
    for row in rows[1:]:
        row.update({name: rows[0][name] for name in scalars})
    constants = {"b": rows[0]["b"]} if "b" in scalars and random.random() < 0.5 else {}

    activity = compiled(text, grammar.INPUTS, outputs, constants)
    if isinstance(activity, str):
        return Counter(declined=1)
    counts = Counter(scripts=1)
    if rule := activity.list_rule():
        counts[rule.law] += 1
        for row in rows[:4]:
            check_rule(activity, row)
    if varying := [name for name in grammar.INPUTS if name not in scalars]:
        random.choice(rows)[random.choice(varying)] = None
    tally = compare(activity, rows, scalars, skip=random.choice([0, 1, 3]))
    return counts + Counter(possible=tally.possible, answered=tally.answered)
