"""Counts words: ppl run sample_workflows/word_count.py -i data=sample_workflows/lines.txt"""

from ppl.pipeline import Pipeline

pipeline = Pipeline("word count")
pipeline.load_text("data").transform(str.split).count().save("result")
