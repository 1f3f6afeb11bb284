"""adam/reads.adam is what ADAM 1.0's transformAlignments made of adam/reads.sam."""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ppl.pipeline.reads import Adam, Reads
from ppl.runtime.errors import RunError
from tests.reads.oracle import expected_figures, figures, lines_of, viewed
from tests.reads.splitting import read_all

FOLDER = Path(__file__).parent / "adam" / "reads.adam"
PART, SOURCE = FOLDER / "part-r-00000.gz.parquet", FOLDER.with_suffix(".sam")


def comparable(line):
    """ADAM reorders tags, and changes the types of hexadecimal ones and of unsigned arrays."""
    fields = line.split("\t")
    return fields[:11], {tag for tag in fields[11:] if tag[:2] not in ("XH", "XS", "XU")}


def test_the_samples_take_the_folder():
    assert figures(str(FOLDER)) == expected_figures(viewed(SOURCE))


def test_records_and_header_are_those_that_adam_was_given():
    batches = read_all(Reads(), PART)
    assert list(map(comparable, lines_of(batches))) == list(map(comparable, viewed(SOURCE)))
    header = batches[0].header
    assert header.contigs == (("chrB", 5000), ("chrA", 900))
    assert header.lines(b"@RG") == read_all(Reads(), SOURCE)[0].header.lines(b"@RG")


def test_columns_decode_only_their_own_fields(tmp_path):
    table, path = pq.read_table(PART), tmp_path / "part.parquet"
    broken = table.set_column(table.column_names.index("attributes"), "attributes", [["?"] * 7])
    pq.write_table(broken, path)
    batch, right = read_all(Adam(), path)[1], read_all(Reads(), SOURCE)[1]
    for column in "flags", "positions", "ends", "mapping_qualities", "lengths":
        assert list(getattr(batch, column)) == list(getattr(right, column))
    with pytest.raises(RunError, match=r"part\.parquet: the read 'p1' is not valid"):
        batch.records()


@pytest.mark.parametrize("split_bytes", [500, 7000, 10**6])
def test_former_names_in_row_groups_without_a_header(tmp_path, split_bytes):
    former = {"referenceName": "contigName", "qualityScores": "qual", "mappingQuality": "mapq"}
    table = pq.read_table(PART).rename_columns(former)
    pq.write_table(table, path := tmp_path / "old.parquet", row_group_size=2)
    assert lines_of(read_all(Adam(), path, split_bytes)) == lines_of(read_all(Adam(), PART))


def test_a_partitioned_folder(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "reads", ignore=shutil.ignore_patterns("part-*"))
    (inner := folder / "referenceName=chrB" / "positionBin=0").mkdir(parents=True)
    pq.write_table(pq.read_table(PART)[:2].drop_columns("referenceName"), inner / "part.parquet")
    batches = read_all(Adam(), inner / "part.parquet")
    assert lines_of(batches) == lines_of(read_all(Adam(), PART))[:2]
    assert batches[0].header.contigs == (("chrB", 5000), ("chrA", 900))


def test_another_table_is_refused(tmp_path):
    pq.write_table(pa.table({"word": ["a"]}), path := tmp_path / "words.parquet")
    with pytest.raises(RunError, match="lacks ADAM's columns"):
        figures(str(path))
