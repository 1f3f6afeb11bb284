"""Times column mode against Python mode, script by script, from Arrow arrays to Arrow arrays.

python -m tools.benchmark_columns [--rows 50000] [--only NAME]
"""

import argparse
import random
import re
import sys
import time
from collections.abc import Callable, Iterator
from statistics import geometric_mean
from typing import Any

import pyarrow as pa

from ppl.runtime.activities.base import Activity, ActivityError, Port, Workspace
from ppl.taverna.services.base import Site
from ppl.taverna.services.script import Script
from tests.column.harness import arrow_type

EACH = "out = new ArrayList(); for (String w : words) "
FIND = "import java.util.regex.*; m = Pattern.compile(%s).matcher(line); "
# The name, the depth of the output, and the script.
SCRIPTS = [
    ("first piece", 0, 'out = line.split(" ")[0];'),
    ("fourth piece", 0, 'out = line.split(" ")[3];'),
    ("last piece", 0, 'p = line.split(" "); out = p[p.length - 1];'),
    ("suffix", 0, 'out = word + "bench";'),
    ("concatenate", 0, 'out = line + "/" + word;'),
    ("trim", 0, "out = line.trim();"),
    ("length", 0, "out = line.length();"),
    ("substring", 0, "out = line.substring(2, 12);"),
    ("up to a mark", 0, 'out = line.substring(0, line.indexOf(" "));'),
    ("after the last mark", 0, 'out = line.substring(line.lastIndexOf(" ") + 1);'),
    ("contains", 0, 'out = line.contains("abc");'),
    ("contains by row", 0, "out = line.contains(word);"),
    ("starts with by row", 0, "out = line.startsWith(word);"),
    ("ends with", 0, 'out = line; if (!line.endsWith("a")) out += "/";'),
    ("lower case", 0, "out = line.toLowerCase();"),
    ("ignore case", 0, "out = line.trim().equalsIgnoreCase(word);"),
    ("replace a character", 0, 'out = line.replace(" ", "_");'),
    ("replace text", 0, 'out = line.replace(" ", "%20");'),
    ("remove a set", 0, 'out = line.replaceAll("[a-c]", "");'),
    ("replace runs", 0, 'out = line.replaceAll("\\\\s+", "_");'),
    ("strip the end", 0, 'out = line.replaceAll("\\\\s+$", "");'),
    ("replace groups", 0, 'out = line.replaceAll("(a)(b|c)", "$2$1");'),
    ("replace first", 0, 'out = line.replaceFirst("a+", "-");'),
    ("matches", 0, 'out = line.matches("[a-e].*d.*");'),
    ("extract early", 0, FIND % '"^(\\\\S+) "' + 'out = m.find() ? m.group(1) : "";'),
    ("extract late", 0, FIND % '"a(\\\\w+)b"' + 'out = m.find() ? m.group(1) : "";'),
    ("int arithmetic", 0, "n = Integer.parseInt(number); out = n * 3 / 7 + n % 5;"),
    ("double arithmetic", 0, "out = Double.parseDouble(number) / 8;"),
    ("split", 1, 'out = line.split(" ");'),
    ("split at runs", 1, 'out = line.split("\\\\s+");'),
    ("split at a negated set", 1, 'out = line.split("\\\\W+");'),
    ("split at a pattern", 1, 'out = line.split("\\\\s*a\\\\s*");'),
    ("small list", 1, 'out = new ArrayList(); out.add("-i"); out.add(word); out.add(line);'),
    ("merge", 0, 'out = ""; for (i = 0; i < words.size(); i++) out += words.get(i) + ",";'),
    ("map", 1, EACH + 'out.add("id:" + w.trim());'),
    ("filter", 1, EACH + 'if (w.matches("[a-e]+.*")) out.add(w);'),
    ("distinct", 1, EACH + "if (!out.contains(w)) out.add(w);"),
    ("flatten", 1, "out = new ArrayList(); for (List part : parts) out.addAll(part);"),
]
ALPHABETS = {"ASCII": "abcdefghijK", "other": "abcdefgéЖ中K"}


def columns(alphabet: str, rows: int) -> dict[Port, Any]:
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices(alphabet, k=chance.randint(2, 11))) for _ in range(5000)]
    words = [chance.choices(vocabulary, k=10) for _ in range(rows)]
    values = {
        Port("line"): [" ".join(row) for row in words],
        Port("word"): chance.choices(vocabulary, k=rows),
        Port("number"): [str(chance.randrange(1, 10**6)) for _ in range(rows)],
        Port("words", 1): words,
        Port("parts", 2): [[row[:4], row[4:]] for row in words],
    }
    return {port: pa.array(column, arrow_type(port.depth)) for port, column in values.items()}


def in_python(activity: Activity, arrays: list[Any]) -> Any:
    invoke = activity.open(Workspace())

    def outputs() -> Iterator[Any]:
        for row in zip(*(array.to_pylist() for array in arrays), strict=True):
            try:
                yield invoke(*row)[0]
            except ActivityError:
                yield None

    return pa.array(outputs(), arrow_type(activity.outputs[0].depth))


def fastest(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    times = []
    for _ in range(3):
        start = time.process_time()
        result = work(*arguments)
        times.append(time.process_time() - start)
    return min(times), result


def measure(depth: int, text: str, data: dict[Port, Any], rows: int) -> tuple[float, float]:
    """Seconds in column mode, with the rows that it hands back, and in Python mode."""
    names = set(re.findall(r"\w+", text))
    inputs, outputs = tuple(port for port in data if port.name in names), (Port("out", depth),)
    activity = Script(text, inputs, outputs).build(Site("benchmark", inputs, outputs))
    kernel, arrays = activity.kernel(), [data[port] for port in inputs]
    python, expected = fastest(in_python, activity, arrays)
    if kernel is None:
        return python, python
    column, result = fastest(kernel, arrays, rows)
    if result is None:
        return column + python, python
    answered = result[0].is_valid()
    if result[0].filter(answered) != expected.filter(answered):
        raise AssertionError(f"the modes differ on {text}")
    return column + python * result[0].null_count / rows, python


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--only", default="", help="the scripts whose name holds this")
    options = parser.parse_args()
    data = {name: columns(alphabet, options.rows) for name, alphabet in ALPHABETS.items()}

    print(f"{'ns a row':24}" + "".join(f"{name:>10}{'Python':>8}{'ratio':>7}" for name in data))
    ratios = []
    for name, depth, text in (script for script in SCRIPTS if options.only in script[0]):
        line = f"{name:24}"
        for batch in data.values():
            column, python = (
                1e9 * t / options.rows for t in measure(depth, text, batch, options.rows)
            )
            ratios.append(python / column)
            line += f"{column:10.0f}{python:8.0f}{python / column:7.1f}"
        print(line, flush=True)
    print(f"geometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
