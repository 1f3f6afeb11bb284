import pickle
import random
from datetime import date

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import ppl
from ppl import RunError
from ppl.pipeline import Parquet, Pipeline, batched
from ppl.runtime.records.batches import records
from tests.reads.splitting import read_all
from tests.support import TINY, run

ROWS = [
    {
        "n": n,
        "text": None if n % 5 == 0 else f"PAR1 é{n}",
        "tags": [n] * (n % 3),
        "site": {"day": date(2020, 1, 1 + n)},
        "site.day": n / 2,
    }
    for n in range(23)
]


def written(path, rows=ROWS, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path, **options)
    return path


def rows_of(path, *sizes, columns=None):
    return [row for batch in read_all(Parquet(columns), path, *sizes) for row in records(batch)]


def loaded(location, build=lambda rows: rows, **options):
    pipeline = Pipeline()
    build(pipeline.load("data", Parquet())).save("out")
    return ppl.run(pipeline, {"data": location}, **options)


def test_each_row_is_read_once_at_every_split_size(tmp_path):
    rows = [{"n": n} for n in range(9)]
    path = written(tmp_path / "t", rows, row_group_size=4, write_statistics=False)
    for size in range(1, path.stat().st_size + 2):
        assert rows_of(path, size, size % 40) == rows


@pytest.mark.parametrize("group", [1, 5, 100])
def test_nested_and_missing_values(tmp_path, group):
    path = written(tmp_path / "t", row_group_size=group, compression="zstd")
    assert rows_of(path, 700, 200) == rows_of(path) == ROWS
    assert rows_of(path, columns=["site.day", "n"])[3] == {"site.day": 1.5, "n": 3}


def test_batches_can_be_decoded_in_any_order_and_stored(tmp_path):
    batches = read_all(Parquet(), written(tmp_path / "t"), batch_bytes=200)
    assert len(batches) > 3
    assert [row for b in reversed(batches) for row in reversed(b.records())] == ROWS[::-1]
    assert pickle.loads(pickle.dumps(batches[0].take(np.array([1])))).records() == [ROWS[1]]


def test_a_few_rows_count_as_the_batch_that_they_keep_in_memory(tmp_path):
    (rows,) = read_all(Parquet(), written(tmp_path / "t"))
    assert rows.take(np.array([1])).nbytes == rows.nbytes
    rows.to_arrow()
    assert rows.take(np.array([1])).nbytes < rows.nbytes / 5


def test_only_the_columns_used_are_decoded(tmp_path):
    path = written(tmp_path / "t", write_page_checksum=True)
    data = bytearray(path.read_bytes())
    data[pq.read_metadata(path).row_group(0).column(1).data_page_offset - 3] ^= 1
    path.write_bytes(data)
    late = batched(lambda rows: pc.greater(rows["n"], 20))
    days = batched(lambda rows: rows["site.day"])
    assert loaded(path, lambda rows: rows.filter(late).map(days)).outputs["out"] == [10.5, 11]
    with pytest.raises(RunError, match=r"/t, row group 0, column 'text'.*checksum"):
        loaded(path, out=tmp_path / "out")
    assert not list(tmp_path.glob("out/out/*"))


def test_a_cut_file_and_a_missing_column_are_refused(tmp_path):
    path = written(tmp_path / "t", write_page_checksum=True)
    data, chance = path.read_bytes(), random.Random(1)
    for size in [0, 3, *chance.sample(range(len(data)), 30)]:
        path.write_bytes(data[:size])
        with pytest.raises(RunError, match=f"/t, whose footer should end at byte {size},"):
            rows_of(path)
    with pytest.raises(RunError, match=r"no column 'txt'. Did you mean 'text'"):
        rows_of(written(path), columns=["txt"])


def test_a_date_that_python_cannot_hold_is_named(tmp_path):
    pq.write_table(pa.table({"day": pa.array([-800_000], pa.date32())}), tmp_path / "t")
    with pytest.raises(RunError, match="does not fit Python's types"):
        loaded(tmp_path / "t")


def test_a_folder_as_adam_writes_genotypes(tmp_path):
    def genotype(start):
        variant = {"referenceAllele": "A", "alternateAllele": "T", "names": ["rs1"]}
        return {"start": start, "variant": variant, "sampleId": "s", "alleles": ["REF", "ALT"]}

    for name in ("1", "HLA%3A1", "__HIVE_DEFAULT_PARTITION__"):
        folder = tmp_path / f"referenceName={name}" / "positionBin=0"
        written(folder / "part-r-00000.gz.parquet", [genotype(7)], compression="gzip")
    written(tmp_path / "_temporary" / "0" / "task" / "part-r-00000.gz.parquet", [genotype(7)])
    for name in ("_SUCCESS", "_header", "_samples.avro", "_metadata", ".part-r-00000.crc"):
        (tmp_path / name).write_text("no Parquet")
    assert loaded(tmp_path).outputs["out"] == [
        genotype(7) | {"referenceName": name, "positionBin": "0"} for name in ("1", "HLA:1", None)
    ]


def test_rows_pass_through_a_shuffle_from_cluster_storage(tmp_path):
    fsspec.filesystem("memory").pipe(
        "/parquet/t", written(tmp_path / "t", row_group_size=4).read_bytes()
    )
    pipeline = Pipeline()
    rows = pipeline.load("data", Parquet(["n", "tags"]))
    rows.split(lambda row: row["n"] % 2).sort().values().save("out")
    result = run(ppl.api.prepare(pipeline).job, {"data": "memory://parquet"}, sizes=TINY, workers=1)
    assert [row["n"] for row in result.outputs["out"]] == [*range(0, 23, 2), *range(1, 23, 2)]


def test_saving_as_parquet_keeps_the_types(tmp_path):
    table = pa.table({"small": pa.array([1, 2], pa.int8()), "none": pa.nulls(2, pa.string())})
    pq.write_table(table, tmp_path / "t")
    loaded(tmp_path / "t", out=tmp_path / "out", format="parquet")
    assert pq.read_table(tmp_path / "out" / "out") == table
