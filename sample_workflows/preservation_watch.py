"""Finds out from a web crawl who publishes, owns and archives which journals.

ppl run sample_workflows/preservation_watch.py -i data=sample_workflows/crawl.warc \\
    -i spam=sample_workflows/spam_scores.txt
"""

from ppl.pipeline import Pipeline, web

pipeline = Pipeline("preservation watch")
scores = pipeline.load("spam", web.SpamScores())
vectors = (
    pipeline.load("data", web.Warc())
    .pipe(web.drop_spam, scores, above=pipeline.parameter("percentile", float, default=70))
    .transform(web.MainText)
    .filter(web.Language("en"))
    .transform(web.Sentences)
    .transform(web.EntityPairs)
    .pipe(web.feature_vectors)
)
threshold = pipeline.parameter("threshold", float, default=0.6)
web.cluster(vectors, web.cosine_distances(vectors), threshold).save("result")
