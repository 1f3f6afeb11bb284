"""Each operation against the same thing in plain Python."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppl import RunError
from ppl.pipeline import Keyed, Operation, Pipeline, PipelineError, TextFile, batched, count
from tests.pipelines.running import Given, result_of, run_pipeline

KEYS = [
    st.integers(-3, 12),
    st.text("aé😀\0 ", max_size=2),
    st.sampled_from([-1.5, 0.0, 2.0, 1e300]),
    st.tuples(st.sampled_from(["chr1", "chr10", "chr2"]), st.integers(8, 11)),
]
NUMBERS = st.integers(-5, 5) | st.sampled_from([2**62, 2**70])


def pairs(keys):
    return st.lists(st.tuples(keys, NUMBERS), max_size=25)


ONE = st.sampled_from(KEYS).flatmap(pairs)
TWO = st.sampled_from(KEYS).flatmap(lambda keys: st.tuples(pairs(keys), pairs(keys)))
quick = settings(max_examples=15)


def grouped(records):
    ordered = sorted(records, key=lambda pair: pair[0])
    return [(key, [v for _, v in found]) for key, found in groupby(ordered, lambda pair: pair[0])]


def as_saved(records):
    """Tuples inside a value come back as lists."""
    return [(key, json.loads(json.dumps(value))) for key, value in records]


@quick
@given(ONE)
def test_groups_come_in_key_order_with_values_in_input_order(records):
    assert result_of(lambda c: c.group(), records) == grouped(records)
    assert result_of(lambda c: c.sort(), records) == sorted(records, key=lambda pair: pair[0])


@quick
@given(ONE)
def test_sum_count_and_mean(records):
    groups = grouped(records)
    assert result_of(lambda c: c.sum(), records) == [(key, sum(found)) for key, found in groups]
    assert result_of(lambda c: c.count(), records) == [(key, len(found)) for key, found in groups]
    means = [(key, pytest.approx(sum(found) / len(found))) for key, found in groups]
    assert result_of(lambda c: c.mean(), records) == means


FLOATS = st.floats(-1e300, 1e300) | st.floats(-9, 9) | st.sampled_from([0.1, 1e16, -1e16, 1])


@quick
@given(st.sampled_from(KEYS).flatmap(lambda keys: st.lists(st.tuples(keys, FLOATS), max_size=40)))
def test_floats_are_added_exactly_and_rounded_once(records):
    groups = [(key, math.fsum(found), len(found)) for key, found in grouped(records)]
    assert result_of(lambda c: c.sum(), records) == [(key, total) for key, total, _ in groups]
    assert result_of(lambda c: c.mean(), records) == [(key, total / n) for key, total, n in groups]


@pytest.mark.parametrize(
    ("values", "total"),
    [
        ([0.1] * 10, 1.0),
        ([1e100, 1.0, 5e-324, 2.0**-53, -1e100], 1 + 2.0**-52),
        ([1e30, 0.1, math.inf, 1e-30], math.inf),
        ([Decimal(text) for text in ("0.1", "0.1", "0.1", "1", "2", "3", "0.01")], 6.31),
    ],
)
def test_sums_that_plain_addition_gets_wrong(values, total):
    assert result_of(lambda c: c.sum(), [("k", value) for value in values]) == [("k", total)]


def test_whole_numbers_and_floats_are_keys_of_one_kind():
    left, right = [(1, "a"), (2, "b")], [(1.0, "x"), (1.5, "y")]
    assert result_of(lambda a, b: a.join(b), left, right) == [(1, ["a", "x"])]


def test_a_key_does_not_join_a_longer_one_that_starts_with_it():
    with pytest.raises(RunError, match="both sides of a join"):
        result_of(lambda a, b: a.join(b), [((1, 2), "a"), ((2, 2), "b")], [((1, 2, 3), "x")])


def test_a_record_that_one_branch_changes_is_unchanged_in_the_other():
    def doubled(row):
        row["n"] *= 2
        return row

    def build(numbers):
        rows = numbers.map(lambda n: {"n": n})
        return rows.map(doubled).union(rows.map(doubled)).union(rows)

    assert [row["n"] for row in result_of(build, [1, 2])] == [2, 4, 2, 4, 1, 2]


@quick
@given(TWO, st.sampled_from(["inner", "left"]))
def test_join(sides, how):
    left, right = sides
    expected = [
        (key, (value, other))
        for key, value in sorted(left, key=lambda pair: pair[0])
        for other in [v for k, v in right if k == key] or [None] * (how == "left")
    ]
    assert result_of(lambda a, b: a.join(b, how), left, right) == as_saved(expected)


@quick
@given(st.lists(st.integers(), max_size=9), st.lists(st.text(max_size=40), max_size=9))
def test_cross_and_union(left, right):
    assert result_of(lambda a, b: a.cross(b), left, right) == list(product(left, right))
    assert result_of(lambda a, b: a.union(b).union(a), left, right) == left + right + left


WORDS = ["the", "cat", "saw", "the", "other", "cat", "and", "the", "dog"]


def test_per_record_operations_and_several_shuffles():
    def build(words):
        lengths = words.filter(lambda w: w != "and").transform(lambda w: [w, w.upper()]).count()
        return lengths.map(lambda pair: pair[::-1]).concat("+")

    assert result_of(build, WORDS) == [
        (1, "DOG+OTHER+SAW+dog+other+saw"),
        (2, "CAT+cat"),
        (3, "THE+the"),
    ]


def test_batched_operations_and_weighted_means():
    numbers = list(range(20))

    def build(values):
        odd = values.map(batched(np.array)).filter(batched(lambda a: a % 2 == 1))
        by_size = odd.split(batched(lambda a: (a // 10, a > 4)))
        return by_size.summarize(batched(lambda key, batches: sum(int(b.sum()) for b in batches)))

    assert result_of(build, numbers) == [((0, False), 4), ((0, True), 21), ((1, True), 75)]
    totals = batched(lambda batch: Keyed([0], [sum(batch)], np.array([len(batch)])))
    assert result_of(lambda c: c.transform(totals).mean(), numbers) == [(0, 9.5)]


def test_a_summarizer_may_yield_records_and_leave_values_unread():
    def first_two(key, values):
        yield from (f"{key}{value}" for value, _ in zip(values, range(2), strict=False))

    records = [(n % 2, n) for n in range(40)]
    assert result_of(lambda c: c.summarize(first_two), records) == ["00", "02", "11", "13"]


class Total(Operation):
    def setup(self):
        self.total = 0

    def __call__(self, number):
        self.total += number
        count("added")

    def finish(self):
        yield "total", self.total


@pytest.mark.parametrize("operation", [Total, Total()])
def test_each_task_has_its_own_instance_and_flushes_it(operation):
    assert result_of(lambda c: c.transform(operation).sum(), list(range(10))) == [("total", 45)]


def test_sides(tmp_path):
    (tmp_path / "stop").write_text("the and")
    pipeline = Pipeline()
    stop = pipeline.side_file("stop", lambda path: open(path).read().split())  # noqa: PTH123, SIM115
    least, unused = pipeline.parameter("least", int, 1), pipeline.parameter("unused", default=None)
    words = pipeline.load("data", Given(WORDS)).filter(lambda word: word not in stop.value)
    counts = words.count().collect(dict)
    words.filter(lambda w: counts.value[w] >= least.value and unused.value is None).save("common")
    inputs = {"stop": str(tmp_path / "stop"), "least": "2"}
    assert run_pipeline(pipeline, inputs).outputs == {"common": ["cat", "cat"]}


def test_a_shared_result_is_computed_once_and_an_unused_one_never():
    seen = Counter()
    pipeline = Pipeline()
    words = pipeline.load("data", Given(WORDS)).map(lambda word: seen.update([word]) or word)
    words.map(lambda word: 1 / 0)
    words.count().join(words.split(len).map(lambda pair: pair[::-1])).save("joined")
    words.cache().save("words")
    result = run_pipeline(pipeline, workers=1)
    assert (result.outputs["words"], seen) == (WORDS, Counter(WORDS))
    assert result.report["inputs"] == {"data": {"files": 1, "items": len(WORDS)}}


def letters(word: str) -> Iterator[str]:
    yield from word


def halved(number: float) -> float:
    return number / 2


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda c: c.transform(letters).map(halved),
            "takes float records, but 'letters' gives str",
        ),
        (lambda c: c.sum(), "takes \\(key, value\\) pairs.*split"),
        (lambda c: c.split(len).mean(), "takes float"),
        (lambda c: c.join(c), "pairs"),
        (lambda c: c.map("upper"), "needs a function"),
        (lambda c: c.save("../out", TextFile()), "cannot be the name"),
        (lambda c: c.cross(Pipeline().load_text("other")), "different pipelines"),
    ],
)
def test_incompatible_neighbours_are_refused_while_building(build, message):
    with pytest.raises(PipelineError, match=message):
        build(Pipeline().load_text("data"))


@pytest.mark.parametrize(
    ("build", "records", "message"),
    [
        (
            lambda c: c.map(lambda n: 1 / n),
            [1, 0],
            r"ZeroDivisionError.*test_operations.py:\d+.*record 0",
        ),
        (lambda c: c.map(lambda n: next(iter([]))), [1], "StopIteration"),
        (lambda c: c.transform(str), [1], "use map"),
        (lambda c: c.filter(batched(lambda b: [True])), [1, 2], "one result for each"),
        (lambda c: c.split(batched(lambda b: range(len(b)))), [1], "a list or an array"),
        (lambda c: c.map(batched(lambda b: Keyed(b, b, np.ones(1)))), [1, 2], "different lengths"),
        (lambda c: c.sum(), [1], "needs \\(key, value\\) pairs"),
        (lambda c: c.sum(), [("a", "b")], "needs numbers"),
        (lambda c: c.count(), ["a", 1], "Keys must"),
        (lambda c: c.count(), ["a", None], "a key is None"),
        (lambda c: c.map(lambda n: object()), [1], "cannot be saved"),
        (lambda c: c, [{(1, 2): 3}], "cannot be saved as JSON"),
    ],
)
def test_a_fault_names_its_operation_and_cause(build, records, message):
    with pytest.raises(RunError, match=message):
        result_of(build, records)


def test_keep_going_lists_failed_records_and_leaves_them_out():
    pipeline = Pipeline()
    pipeline.load("data", Given([1, 0, 2])).map(lambda n: 2 // n).save("out")
    result = run_pipeline(pipeline, keep_going=True)
    assert (result.outputs, result.exit_status) == ({"out": [2, 1]}, 1)
    assert result.failures[0]["inputs"] == {"record": "0"}
