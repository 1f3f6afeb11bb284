"""Large files take other paths than values do: their lines are read in ranges, and not counted."""

import os
import tempfile
from pathlib import Path
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from ppl import Lines
from tests.semantics.generated import WORDS, Generator, value
from tests.support import TINY, checked, json_lines, parts, plain, run

EXAMPLES = int(os.environ.get("PPL_EXAMPLES", "60"))


def leaves(tree):
    if isinstance(tree, list):
        return [leaf for branch in tree for leaf in leaves(branch)]
    return [tree] if isinstance(tree, str) else []


def failures(out):
    table = b"".join(path.read_bytes() for path in out.glob("failures.jsonl"))
    return sorted((row["processor"], row["index"]) for row in json_lines(table))


@settings(max_examples=EXAMPLES)
@given(st.integers(0, 2**32))
def test_lines_in_a_file_give_what_the_same_list_gives(seed):
    random = Random(seed)
    job = checked(Generator(random).flow()[0]).job
    with tempfile.TemporaryDirectory() as name:
        folder, values, files = Path(name), {}, {}
        for port in job.workflow.inputs:
            if port.depth > 1 or random.random() < 0.3:
                values[port.name] = value(random, port.depth, False)
                continue
            lines = random.choices(
                [word for word in WORDS if "\n" not in word], k=random.randint(1, 9)
            )
            (folder / port.name).write_text("".join(f"{line}\n" for line in lines))
            values[port.name], files[port.name] = lines, Lines(folder / port.name)
        options = {"combine": random.choice(["dot", "cross"]), "workers": 1, "keep_going": True}
        expected = run(job, values, out=folder / "whole", **options)
        has_breaks = any("\n" in leaf for leaf in leaves(list(expected.outputs.values())))
        for format in ["jsonl"] if has_breaks else ["jsonl", "lines"]:
            out = folder / format
            result = run(job, values | files, out=out, format=format, sizes=TINY, **options)
            assert result.exit_status == expected.exit_status
            assert result.report["outputs"] == expected.report["outputs"]
            assert failures(out) == failures(folder / "whole")
            if format == "jsonl":
                assert plain(result.outputs) == plain(expected.outputs)
                continue
            for port, tree in expected.outputs.items():
                assert parts(out, port).decode() == "".join(f"{leaf}\n" for leaf in leaves(tree))
