"""Hand-written local jobs: python on_one_machine.py JOB INPUT OUT"""

import sys
from pathlib import Path


def loop_demonstration(source, target):
    with Path(source).open() as lines, target.open("w") as out:
        for line in lines:
            out.write(line.rstrip("\n").split(" ", 1)[0] + "bench\n")


def polars_demonstration(source, target):
    import polars as pl

    lines = pl.scan_csv(
        source, has_header=False, separator="\x01", quote_char=None, schema={"line": pl.String}
    )
    word = pl.col("line").str.split_exact(" ", 0).struct.field("field_0")
    lines.select(word + "bench").sink_csv(target, include_header=False, quote_style="never")


def duckdb_word_count(source, target):
    import duckdb

    lines = duckdb.read_csv(source, header=False, sep="\x01", quotechar="", dtype=["VARCHAR"])
    words = lines.select("unnest(string_split(column0, ' ')) AS word").filter("word <> ''")
    words.aggregate("word, count(*)").write_csv(str(target), sep="\t", header=False)


if __name__ == "__main__":
    job, source, out = sys.argv[1:]
    Path(out).mkdir()
    globals()[job](source, Path(out, "part-0"))
