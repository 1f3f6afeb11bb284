"""Pipelines as files: the command, packages, formats, programs and embedded workflows."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import ppl
from ppl.api import prepare
from ppl.pipeline import Loader, Pipeline, TextFile, batched
from ppl.runtime.formats.base import Extent, Split
from tests.pipelines.running import Given, run_pipeline
from tests.runs.test_resume import calls
from tests.shared import SAMPLES
from tests.support import TINY, command, json_lines, parts, run
from tools.authoring import save, tool, workflow

WORD_COUNT = SAMPLES / "word_count.py"
WITH_HELPER = """
from ppl.pipeline import Pipeline
import helpers.names

print("not a result")

def shout(line):
    from helpers.loud import loud
    return helpers.names.Name(loud(line))

pipeline = Pipeline("with helper")
names = pipeline.load_text("data").map(shout).cache().map(lambda name: name.text)
names.workflow("demonstration.t2flow", input="Input", output="Output").save("result")
"""


def with_helper(folder):
    (folder / "helpers").mkdir(parents=True)
    (folder / "helpers" / "loud.py").write_text("loud = str.upper")
    (folder / "helpers" / "names.py").write_text(
        "import dataclasses\n@dataclasses.dataclass\nclass Name:\n    text: str"
    )
    shutil.copy(SAMPLES / "demonstration.t2flow", folder)
    (folder / "main.py").write_text(WITH_HELPER)
    return folder / "main.py"


def test_word_count_splits_on_white_space_in_worker_processes(tmp_path):
    text = " the\tcat \r\n\nthe  é\u00a0dog\x1fx\n" * 40
    (tmp_path / "in").write_text(text, newline="")
    pipeline = prepare(WORD_COUNT).job
    eager = replace(pipeline, costly=frozenset({"words"}))
    result = run(eager, {"data": str(tmp_path / "in")}, sizes=TINY, workers=2)
    assert result.outputs["result"] == sorted(Counter(text.split()).items())


@pytest.mark.parametrize("format", ["jsonl", "lines", "parquet"])
def test_formats(tmp_path, format):
    pipeline = Pipeline()
    words = pipeline.load("data", Given(['a"', "é", 'a"', "b", "c"]))
    words.save("plain"), words.count().save("keyed"), words.filter(lambda _: False).save("none")
    words.split(lambda word: (word, len(word))).save("file", TextFile())
    run_pipeline(pipeline, out=tmp_path, format=format, sizes=TINY)
    assert (tmp_path / "file" / "part-00000.txt").read_text().startswith('a"\t2\ta"\né\t1\té\n')
    keyed = [{"key": k, "value": n} for k, n in [('a"', 2), ("b", 1), ("c", 1), ("é", 1)]]
    if format == "jsonl":
        assert json_lines(parts(tmp_path, "keyed")) == keyed
        assert json_lines(parts(tmp_path, "plain"))[3:] == [
            {"index": [3], "value": "b"},
            {"index": [4], "value": "c"},
        ]
    elif format == "lines":
        assert parts(tmp_path, "keyed").decode() == 'a"\t2\nb\t1\nc\t1\né\t1\n'
        assert parts(tmp_path, "plain").decode() == 'a"\né\na"\nb\nc\n'
    else:
        assert pq.read_table(tmp_path / "keyed").to_pylist() == keyed
        assert pq.read_table(tmp_path / "none").num_rows == 0


def test_the_command_runs_explains_and_packages_a_pipeline_with_its_modules(tmp_path):
    source = with_helper(tmp_path / "source")
    (tmp_path / "in").write_text("a b\nc\n")
    expected = {"result": ["Abench", "Cbench"]}
    assert json.loads(command("run", source, "-i", "data=in", cwd=tmp_path).stdout) == expected
    assert "workflow   demonstration" in command("explain", source).stdout
    assert command("translate", source, "--out", tmp_path / "job").returncode == 0
    shutil.rmtree(source.parent)
    done = command("run", "job", "-i", "data=in", "--engine", "local", cwd=tmp_path)
    assert json.loads(done.stdout) == expected


def test_check_loads_a_pipeline_only_if_it_is_named(tmp_path):
    shutil.copy(SAMPLES / "dot.t2flow", tmp_path)
    (tmp_path / "bad.py").write_text(
        f"open(r'{tmp_path}/ran', 'w')\nfrom ppl.pipeline import *\nPipeline().load_text('a').sum()"
    )
    assert command("check", tmp_path).returncode == 0
    assert not (tmp_path / "ran").exists()
    done = command("check", tmp_path / "bad.py", WORD_COUNT)
    assert done.returncode == 1
    assert "bad.py:3: error[pipeline]: 'sum' takes (key, value) pairs" in done.stdout
    assert f"{WORD_COUNT}: translatable" in done.stdout


def test_a_parquet_part_takes_on_the_fields_and_types_of_later_batches(tmp_path):
    rows = [{"n": 1, "note": None}, {"n": 1.5, "note": "a"}, {"n": 2, "more": [True]}]
    pipeline = Pipeline()
    one_by_one = batched(lambda batch: ([row] for row in batch))
    pipeline.load("data", Given(rows)).transform(one_by_one).save("out")
    run_pipeline(pipeline, out=tmp_path, format="parquet")
    blank = dict.fromkeys(["n", "note", "more"])
    assert pq.read_table(tmp_path / "out").to_pylist() == [blank | row for row in rows]


def test_all_parquet_parts_have_the_fields_of_each(tmp_path):
    rows = [{"n": None}] * 3 + [{"n": 1}] * 3 + [{"n": 1.5, "more": ["a"]}]
    pipeline = Pipeline()
    pipeline.load("data", Given(rows)).save("out")
    run_pipeline(pipeline, out=tmp_path, format="parquet", sizes=replace(TINY, split_bytes=1))
    assert pq.read_table(tmp_path / "out").to_pylist() == [{"more": None} | row for row in rows]


def test_pairs_from_one_task_and_other_records_from_another_are_refused():
    pipeline = Pipeline()
    pipeline.load("data", Given(["a"] * 3 + [(1, 2)])).save("out")
    with pytest.raises(ppl.RunError, match="only some records"):
        run_pipeline(pipeline, sizes=TINY)


def test_parquet_takes_mixed_tuples_and_empty_dicts(tmp_path):
    pipeline = Pipeline()
    pairs = pipeline.load("data", Given([(("chr1", 5), "a")]))
    pairs.save("pairs"), pairs.map(lambda _: {}).save("empty")
    run_pipeline(pipeline, out=tmp_path, format="parquet")
    expected = {"key": {"0": "chr1", "1": 5}, "value": "a"}
    assert pq.read_table(tmp_path / "pairs").to_pylist() == [expected]
    assert pq.read_table(tmp_path / "empty").num_rows == 1


def test_a_key_that_no_variable_can_hold_fails_its_group():
    pipeline = Pipeline()
    pipeline.load("data", Given([("a\0", "x"), ("b", "y")])).execute('cat "$INPUT"').save("out")
    result = run_pipeline(pipeline)
    assert (result.exit_status, result.outputs["out"]) == (1, [("b", "y")])


def test_a_program_for_each_group_fails_loudly_and_resumes(tmp_path):
    (tmp_path / "bad").touch()
    pipeline = Pipeline()
    records = pipeline.load("data", Given([("$(k)", "b"), ("bad", "x"), ("$(k)", "a"), ("z", "y")]))
    script = 'echo "$KEY" >> "$FOLDER/log"; test ! -e "$FOLDER/$KEY" | cat; sort "$INPUT"'
    records.execute(script, FOLDER=tmp_path).save("out")
    first = run_pipeline(pipeline, out=tmp_path / "out")
    assert (first.exit_status, first.outputs["out"]) == (
        1,
        [("$(k)", "a"), ("$(k)", "b"), ("z", "y")],
    )
    (tmp_path / "bad").unlink()
    assert ("bad", "x") in run_pipeline(pipeline, out=tmp_path / "out", resume=True).outputs["out"]
    assert calls(tmp_path / "log") == {"$(k)": 1, "bad": 2, "z": 1}


def test_an_embedded_tool_keeps_keys_and_reports_failed_records(tmp_path):
    step = tool("test %%a%% != bad && printf %%a%%%%b%%", "a b")
    path = save(
        workflow("w", "a b", ["a -> T.a", "b -> T.b", "T.STDOUT -> out"], T=step),
        tmp_path / "w.t2flow",
    )
    pipeline = Pipeline()
    records = pipeline.load("data", Given([(1, {"a": "x"}), (2, {"a": "bad"}), (3, {"a": "y"})]))
    records.workflow(path, constants={"b": "!"}).save("out")
    result = run_pipeline(pipeline)
    assert result.outputs["out"] == [(1, {"out": "x!"}), (3, {"out": "y!"})]
    assert (result.exit_status, result.failures[0]["index"]) == (1, [1])


class Guessing(Loader):
    """Records start at multiples of 7, but it guesses that one starts wherever a split does."""

    record_type = "builtins.int"

    def splits(self, location, size, split_bytes):
        return [Split(location, start, start + 3, 3) for start in range(0, 60, 3)]

    def read(self, split, batch_bytes):
        first = split.start if split.begin is None else split.begin
        if first % 7 == 1:
            raise ppl.RunError("not a record")
        starts = range(first, split.stop, 7)
        yield list(starts)
        return Extent(first, starts[-1] + 7 if starts else first)


def test_a_wrong_guess_at_a_records_start_never_reaches_the_result():
    pipeline = Pipeline()
    pipeline.load("data", Guessing()).save("out")
    result = run_pipeline(pipeline)
    assert result.outputs["out"] == list(range(0, 60, 7))
    assert result.report["inputs"]["data"]["items"] == 9
