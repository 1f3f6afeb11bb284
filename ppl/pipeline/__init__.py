"""Cloudflow's operations as a Python library.

pipeline = Pipeline("word count")
pipeline.load_text("data").transform(str.split).count().save("result")
"""

from ppl.pipeline.builder import Collection, Pipeline, Workflow
from ppl.pipeline.operations import Operation, PipelineError, batched
from ppl.runtime.formats.base import Loader, Saver
from ppl.runtime.formats.delimited.loader import Delimited
from ppl.runtime.formats.parquet import Parquet
from ppl.runtime.formats.rows import Rows
from ppl.runtime.formats.text import Text, TextFile
from ppl.runtime.records.batches import Batch, Keyed
from ppl.runtime.records.task import Side, count, resolved

__all__ = [
    "Batch",
    "Collection",
    "Delimited",
    "Keyed",
    "Loader",
    "Operation",
    "Parquet",
    "Pipeline",
    "PipelineError",
    "Rows",
    "Saver",
    "Side",
    "Text",
    "TextFile",
    "Workflow",
    "batched",
    "count",
    "resolved",
]
