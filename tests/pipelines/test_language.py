"""Pipelines that use what Python evaluates late, and frozendict, wherever they run."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow.parquet as pq
import pytest

from ppl import RunError
from ppl.pipeline import Pipeline, PipelineError, TextFile
from tests.pipelines.running import Given, result_of, run_pipeline
from tests.support import command, parts

MODERN = """
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
lazy import xml.dom.minidom
lazy from fractions import Fraction

lazy import not_installed
lazy from helper import loud

import ppl
from ppl.pipeline import Operation, Pipeline, batched

if TYPE_CHECKING:
    from nowhere import Unknown

type Line = str
type Vague = Unknown
type Tree = dict[str, Tree] | int
type Keyed[T] = tuple[str, T]
DRIVER = os.environ.setdefault("DRIVER", str(os.getpid()))

@dataclass
class Word:
    text: Line
    note: Unknown | None = None
    tree: Tree = 0

class Half(NamedTuple):
    word: Unknown
    size: Vague

class Words(Operation):
    costly = True

    def __call__(self, line: Line, other: not_installed.Thing = None) -> Iterator[Vague]:
        assert str(os.getpid()) != DRIVER
        yield from map(Word, line.split())

@batched
def halved(words: list[Unknown]) -> list[Vague]:
    return [Half(loud(word.text), float(Fraction(len(word.text), 2))) for word in words]

def keyed_by(field):
    def keyed[T](half: Half, *rest: T) -> Keyed[Unknown]:
        tag = xml.dom.minidom.parseString(f"<{half.word}/>").documentElement.tagName
        return tag, frozendict({field: half.size})
    return keyed

pipeline = Pipeline()
halves = pipeline.load_text("data").transform(Words).map(halved).cache()
halves.map(keyed_by("size")).sort().map(lambda pair: (loud(pair[0]), pair[1])).save("result")

if __name__ == "__main__":
    import json
    print(json.dumps(ppl.run(pipeline, {"data": "*.txt"}, workers=2).outputs))
"""


@pytest.mark.parametrize("way", ["command", "script", "package"])
def test_late_evaluation_in_worker_processes(tmp_path, way):
    (source := tmp_path / "source").mkdir()
    (source / "modern.py").write_text(MODERN)
    (source / "helper.py").write_text("loud = str.upper")
    (tmp_path / "1.txt").write_text("wren\n")
    (tmp_path / "2.txt").write_text("an owl\n")
    options = ["-i", "data=*.txt", "--workers", "2", "--engine", "local"]
    words = [sys.executable, "-m", "ppl", "run", "source/modern.py", *options]
    if way == "script":
        words = [sys.executable, "source/modern.py"]
    elif way == "package":
        assert command("translate", source / "modern.py", "--out", tmp_path / "job").returncode == 0
        shutil.rmtree(source)
        words = [sys.executable, "job/job.py", *options]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    sizes = {"AN": 1, "OWL": 1.5, "WREN": 2}
    assert json.loads(done.stdout) == {"result": [[k, {"size": n}] for k, n in sizes.items()]}


@pytest.mark.parametrize(
    ("helper", "status", "message"),
    [(b"def (", 2, "helper.py"), (b"\n\n'\xff'", 2, "utf-8"), (b"", 3, "loud")],
)
def test_a_broken_lazy_import_is_no_traceback(tmp_path, helper, status, message):
    (tmp_path / "modern.py").write_text(MODERN)
    (tmp_path / "helper.py").write_bytes(helper)
    for name in "1.txt", "2.txt":
        (tmp_path / name).write_text("wren\n")
    done = command("run", "modern.py", "-i", "data=*.txt", "--workers", 2, cwd=tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    assert message in done.stderr


def test_an_undefined_name_leaves_the_other_annotations_in_force():
    type Number = float
    type Vague = Undefined  # noqa: F821

    def halved(number: Number) -> Undefined:  # noqa: F821
        return number / 2

    def letters(line: str) -> Iterator[Vague]:
        yield from line

    with pytest.raises(PipelineError, match="takes float records"):
        Pipeline().load_text("data").map(halved)
    assert result_of(lambda c: c.transform(letters).map(float).map(halved), ["24"]) == [1, 2]


@dataclass
class Bird:
    name: str
    sizes: frozendict


@pytest.mark.parametrize("kind", [frozendict, Bird])
def test_frozendicts_and_dataclasses_are_saved_as_dicts(tmp_path, kind):
    pipeline, expected = Pipeline(), {"name": "owl", "sizes": {"wing": 3}}
    birds = pipeline.load("data", Given([kind(name="owl", sizes=frozendict(wing=3))]))
    birds.save("table"), birds.save("file", TextFile())
    run_pipeline(pipeline, out=tmp_path, format="parquet")
    assert pq.read_table(tmp_path / "table").to_pylist() == [expected]
    assert json.loads(parts(tmp_path, "file")) == expected


def test_a_transform_that_returns_a_frozendict_is_refused():
    with pytest.raises(RunError, match="use map"):
        result_of(lambda c: c.transform(lambda n: frozendict(n=n)), [1])
