"""Web archives, and the steps of preservation watch. docs/web.md has the conventions.

pipeline.load("data", Warc()).transform(MainText).filter(Language("en")).transform(Sentences)
"""

from ppl.pipeline.web.clustering import Cluster, cluster
from ppl.pipeline.web.pages import Language, MainText, Page, Sentence, Sentences
from ppl.pipeline.web.relations import EntityPairs
from ppl.pipeline.web.spam import SpamScores, drop_spam
from ppl.pipeline.web.vectors import cosine_distances, feature_vectors
from ppl.runtime.formats.warc.loader import Warc
from ppl.runtime.formats.warc.records import WarcBatch, WarcRecord

__all__ = [
    "Cluster",
    "EntityPairs",
    "Language",
    "MainText",
    "Page",
    "Sentence",
    "Sentences",
    "SpamScores",
    "Warc",
    "WarcBatch",
    "WarcRecord",
    "cluster",
    "cosine_distances",
    "drop_spam",
    "feature_vectors",
]
