"""Counts words: ppl run sample_workflows/word_count.py -i data=sample_workflows/lines.txt"""

import pyarrow as pa
import pyarrow.compute as pc

from ppl.pipeline import Pipeline, batched


@batched
def words(lines: pa.Array) -> pa.Array:
    """The same as `.transform(str.split)`, a whole batch at a time."""
    pieces = pc.utf8_split_whitespace(lines).flatten()
    return pieces.filter(pc.greater(pc.binary_length(pieces), 0))


pipeline = Pipeline("word count")
pipeline.load_text("data").transform(words).count().save("result")
