"""BeanShell scripts, each beside the same logic in Python for the naive evaluator."""

from dataclasses import dataclass
from typing import Any

from tests.support import E
from tools.authoring import script


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Twin:
    text: str
    inputs: str
    outputs: str
    function: Any

    @property
    def step(self):
        return script(self.text, self.inputs, self.outputs)


def _picky(a):
    if a.startswith("x"):
        raise Failed
    return {"out": a + "!"}


def _letters(a):
    if a.endswith("y"):
        raise Failed
    return {"out": a.split("-")[1:3]}


PAIR = Twin("out = a + b;", "a b", "out", lambda a, b: {"out": a + b})
TRIPLE = Twin("out = a + b + c;", "a b c", "out", lambda a, b, c: {"out": a + b + c})
SAME = Twin("out = a;", "a", "out", lambda a: {"out": a})
PICKY = Twin(
    'if (a.startsWith("x")) throw new RuntimeException("no x"); out = a + "!";', "a", "out", _picky
)
SOMETIMES = Twin(
    'if (!a.contains("y")) out = a; other = "o" + a;',
    "a",
    "out other",
    lambda a: {"out": E if "y" in a else a, "other": "o" + a},
)
PIECES = Twin(
    'if (a.endsWith("y")) throw new RuntimeException("no y"); p = a.split("-", -1);'
    " out = new ArrayList(); for (i = 1; i < p.length && i < 3; i++) out.add(p[i]);",
    "a",
    "out:1",
    _letters,
)
JOIN = Twin(
    "StringBuffer s = new StringBuffer(); for (Iterator i = a.iterator(); i.hasNext();) {"
    ' s.append((String) i.next()); if (i.hasNext()) s.append("-"); } out = s.toString();',
    "a:1",
    "out",
    lambda a: {"out": "-".join(a)},
)
SIZES = Twin('out = "" + a.size() + b;', "a:2 b", "out", lambda a, b: {"out": f"{len(a)}{b}"})
FLATTEN = Twin(
    "out = new ArrayList(); for (List items : a) { for (String item : items) out.add(item); }",
    "a:2",
    "out:1",
    lambda a: {"out": [item for items in a for item in items]},
)
FILTER = Twin(
    "out = new ArrayList(); for (String item : a) { if (!item.startsWith(b)) out.add(item); }",
    "a:1 b",
    "out:1",
    lambda a, b: {"out": [item for item in a if not item.startswith(b)]},
)
DISTINCT = Twin(
    "out = new ArrayList(); for (String item : a) { if (!out.contains(item)) out.add(item); }",
    "a:1",
    "out:1",
    lambda a: {"out": list(dict.fromkeys(a))},
)
UNTIL_LONG = Twin(
    'loop = "" + (out.length() < 4); a = out;',
    "out",
    "loop a",
    lambda out: {"loop": str(len(out.encode("utf-16-le")) < 8), "a": out},
)

STEPS = [PAIR, TRIPLE, SAME, PICKY, SOMETIMES, PIECES, JOIN, SIZES, FLATTEN, FILTER, DISTINCT]
FUNCTIONS = {twin.text: twin.function for twin in [*STEPS, UNTIL_LONG]}
