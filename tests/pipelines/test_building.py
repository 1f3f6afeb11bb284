"""What the builder makes of the ways in which people write operations."""

from collections.abc import Iterator
from functools import partial
from numbers import Number
from typing import TypedDict

import pytest

from ppl.pipeline import Delimited, Operation, Pipeline, PipelineError, TextFile, batched
from tests.pipelines.running import result_of

PAIRS = [("a", 1), ("b", 5), ("a", 2)]


class Row(TypedDict):
    name: str


class Longer(Operation):
    def __init__(self, limit):
        self.limit = limit

    def __call__(self, line: str) -> bool:
        return len(line) > self.limit


class WithoutCall(Operation):
    def transform(self, line):
        return [line]


def tagged(line: str) -> Iterator[tuple[str, str]]:
    yield line, line


def total(key: str, values: Iterator[int]) -> int:
    return sum(values)


def either(record: int | dict) -> str:
    return str(record)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda c: c.filter(Longer), r"write Longer\(...\).*'limit'"),
        (lambda c: c.transform(WithoutCall), "needs a __call__ method"),
        (lambda c: c.map(batched(tagged)), "yields, so it is for transform"),
        (lambda c: c.filter(tagged), "yields, so it is for transform"),
        (lambda c: c.count().map(lambda key, value: key), "one record"),
        (lambda c: c.count().summarize(lambda values: 0), "a key and its values"),
        (lambda c: c.transform(tagged).sum(), "takes float.*gives str"),
        (lambda c: c.transform(tagged).group().summarize(total), "takes int.*gives str"),
        (lambda c: c.map(either), "takes int records or dict records"),
        (lambda c: c.save("out", TextFile), r"write TextFile\(\)"),
        (lambda c: c.save("out", "jsonl"), "a Saver is needed"),
        (lambda c: c.union(["a"]), "a Collection is needed"),
        (lambda c: c.pipeline.load("table", Delimited), r"write Delimited\(\)"),
        (lambda c: c.pipeline.load_text("/data/a.txt"), "-i data=PATH"),
    ],
)
def test_misuse_is_refused_while_building(build, message):
    with pytest.raises(PipelineError, match=message):
        build(Pipeline().load_text("data"))


def test_sound_annotations_are_not_refused():
    def size(row: Row) -> int:
        return len(row["name"])

    def scaled(factor: str, number: Number) -> float:
        return float(factor) * number

    def build(rows):
        return rows.map(dict).map(size).map(partial(scaled, "1.5")).map(abs).map(str)

    assert result_of(build, [{"name": "ab"}]) == ["3.0"]


def test_an_explicit_group_changes_nothing_that_follows_it():
    assert result_of(lambda c: c.group().summarize(total), PAIRS) == [("a", 3), ("b", 5)]
    assert result_of(lambda c: c.group().count(), PAIRS) == [("a", 2), ("b", 1)]
    assert result_of(lambda c: c.group().concat("+"), PAIRS) == [("a", "1+2"), ("b", "5")]
    several = result_of(lambda c: c.group().filter(lambda pair: len(pair[1]) > 1).count(), PAIRS)
    assert several == [("a", 1)]


def test_a_batched_instance_keeps_its_setup_and_finish():
    class Seen(Operation):
        def setup(self):
            self.seen = 0

        def __call__(self, batch):
            self.seen += len(batch)

        def finish(self):
            return [("seen", self.seen)]

    assert result_of(lambda c: c.transform(batched(Seen())).sum(), PAIRS * 3) == [("seen", 9)]
