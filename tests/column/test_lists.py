"""List scripts are recognised by what they do, and then no task gets the whole list."""

import random

import pytest

from ppl.runtime.activities.base import Port
from ppl.runtime.job import Stage
from ppl.runtime.operations import Summarize
from ppl.runtime.options import Lines
from ppl.runtime.sizes import Sizes
from tests.beanshell.modes import build
from tests.support import TINY, checked, plain, run
from tools.authoring import constant, script, workflow

FLATTEN = """
flatten(from, to, levels) {
    for (i = from.iterator(); i.hasNext();) {
        next = i.next();
        if (next instanceof Collection && levels > 0) flatten(next, to, levels - 1);
        else to.add(next);
    }
}
out = new ArrayList();
flatten(items, out, 1);"""
FILTER = """out = new ArrayList();
for (Iterator i = items.iterator(); i.hasNext();) {
    String item = (String) i.next();
    if (item.matches(regex)) out.add(item);
}"""
EXTRACT = """import java.util.regex.*;
out = new Vector(); Pattern digits = Pattern.compile("([0-9]+)$");
for (int k = 0; k < items.size(); k++) {
    m = digits.matcher(items.get(k));
    if (m.find()) out.add(m.group(1));
}"""
DISTINCT = "out = new ArrayList(); for (x : items) if (!out.contains(x)) out.add(x);"
MERGE = """b = new StringBuilder(); first = true;
for (x : items) { if (!first) b.append(regex); b.append(x); first = false; }
out = b.toString();"""
PARSE = 'out = new ArrayList(); for (x : items) out.add("" + Integer.parseInt(x));'


@pytest.mark.parametrize(
    ("text", "depths", "law"),
    [
        (FLATTEN, (2, 1), "flatten"),
        ("out = new ArrayList(); for (part : items) out.addAll(part);", (2, 1), "flatten"),
        (FILTER, (1, 1), "itemwise"),
        (EXTRACT, (1, 1), "itemwise"),
        (DISTINCT, (1, 1), "distinct"),
        ("out = new ArrayList(new LinkedHashSet(items));", (1, 1), "distinct"),
        (MERGE, (1, 0), "merge"),
        # Near misses: each depends on the list as a whole.
        (FILTER.replace("out.add(item)", "out.add(item + items.size())"), (1, 1), None),
        (FILTER + 'out.add("end");', (1, 1), None),
        (EXTRACT.replace("m.group(1)", "k + m.group(1)"), (1, 1), None),
        (EXTRACT.replace("k = 0", "k = 1"), (1, 1), None),
        ("items.get(0);" + FILTER, (1, 1), None),
        ("out = new ArrayList(new HashSet(items));", (1, 1), None),
    ],
)
def test_laws(text, depths, law):
    inputs = Port("items", depths[0]), Port("regex")
    rule = build(text, inputs, [Port("out", depths[1])]).list_rule()
    assert (rule and rule.law) == law


def chain(last):
    """Splits lines into words, flattens and filters those, and hands them to one more script."""
    links = ["lines -> Split.line", "Split.out -> Flatten.items", "Flatten.out -> Filter.items"]
    links += ["Regex.value -> Filter.regex", "Filter.out -> Last.items", "Last.out -> out"]
    return workflow(
        "words",
        "lines:1",
        links,
        Split=script('out = line.split(" ");', "line", "out:1"),
        Flatten=script(FLATTEN, "items:2", "out:1"),
        Regex=constant("[^x].*"),
        Filter=script(FILTER, "items:1 regex", "out:1"),
        Last=script(last, "items:1", "out:1"),
    )


def test_a_long_list_is_flattened_and_filtered_where_it_lies(tmp_path):
    lines = [f"a{n} x{n} é😀{n % 7} none" for n in range(20_000)]
    (path := tmp_path / "lines.txt").write_text("\n".join(lines), encoding="utf-8")
    job = checked(chain(EXTRACT)).job
    sizes = Sizes(task_bytes=60_000, column_task_rows=2500)
    result = run(job, {"lines": Lines(path)}, out=tmp_path / "out", sizes=sizes, workers=1)

    assert result.outputs["out"] == [str(k) for n in range(len(lines)) for k in (n, n % 7)]
    operations = [op for stage in job.stages if isinstance(stage, Stage) for op in stage.operations]
    assert not any(isinstance(operation, Summarize) for operation in operations)
    busy = [stage for stage in result.report["stages"] if stage["rows"] > 1]
    assert {"Split", "Filter", "Last"} <= {name for stage in busy for name in stage["processors"]}
    assert all(stage["tasks"] > 3 for stage in busy)


@pytest.mark.parametrize("last", [EXTRACT, DISTINCT, PARSE], ids=["extract", "distinct", "parse"])
def test_pieces_give_what_real_beanshell_gives_for_the_whole(last):
    chance = random.Random(last)
    spread, whole = (checked(chain(last), force_jvm=forced).job for forced in (False, True))
    words = ["1", "22", "22", "x3", "", "٣", *["😀4"] * (last != PARSE)]
    lists = [[" ".join(chance.choices(words, k=k)) for k in range(size)] for size in (0, 1, 4, 9)]
    for lines in [*lists, ["1 2", "3 fails 4"]]:
        expected = plain(run(whole, {"lines": lines}).outputs)
        assert plain(run(spread, {"lines": lines}).outputs) == expected
        assert plain(run(spread, {"lines": lines}, sizes=TINY, workers=1).outputs) == expected
