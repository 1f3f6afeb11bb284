"""Preservation watch: each step alone, and the sample as a whole."""

import random

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

import ppl
from ppl.pipeline import Pipeline, PipelineError, web
from ppl.runtime.sizes import Sizes
from tests.pipelines.running import Given, result_of, run_pipeline
from tests.shared import SAMPLES
from tests.support import run
from tests.web.archives import response

SAMPLE = SAMPLES / "preservation_watch.py"
INPUTS = {"data": str(SAMPLES / "crawl.warc"), "spam": str(SAMPLES / "spam_scores.txt")}
# What the sample's English pages say, without spam, unscored pages and footers.
RELATIONS = {
    "X publish Y": [
        ["Finch & Marlow", "Acta Lichenologica"],
        ["Harbour Press", "Estuary Letters"],
        ["Harbour Press", "Journal of Tidal Studies"],
        ["Moorland Society", "Peatland Review"],
    ],
    "X archiv in Y": [
        ["Estuary Letters", "Northern Deposit"],
        ["Journal of Tidal Studies", "Northern Deposit"],
        ["Peatland Review", "Lowland Vault"],
    ],
    "X move to Y": [
        ["Acta Lichenologica", "Meridian Online"],
        ["Estuary Letters", "Harbour Digital"],
    ],
    "X acquir Y": [["Harbour Press", "Larkspur Editions"], ["Meridian Group", "Finch & Marlow"]],
}


def relations(result):
    return {found["features"][0]: found["members"] for found in result.outputs["result"]}


def fetched(*arguments, **options):
    return web.WarcRecord(response(*arguments, **options).removesuffix(b"\r\n\r\n"))


@pytest.mark.parametrize("sizes", [Sizes(), Sizes(split_bytes=900, batch_bytes=99, run_bytes=999)])
def test_the_sample(sizes):
    result = run(ppl.api.prepare(SAMPLE).job, INPUTS, sizes=sizes, workers=1)
    assert relations(result) == RELATIONS
    assert result.notes == ["'DropSpam': pages without a score: 1"]


def test_a_lower_percentile_lets_spam_in_and_a_higher_one_leaves_nothing():
    found = relations(ppl.run(SAMPLE, INPUTS | {"percentile": 3}, workers=1))
    assert ["Bargain Barn", "Every Journal"] in found["X publish Y"]
    assert relations(ppl.run(SAMPLE, INPUTS | {"percentile": 99}, workers=1)) == {}


@pytest.mark.parametrize(("keep", "expected"), [(False, ["b"]), (True, ["b", "c"])])
def test_spam_is_dropped_and_no_page_is_doubled(keep, expected):
    scores = [
        {"id": id, "percentile": n} for id, n in [("a", 70), ("b", 71), ("b", 90), ("c", None)]
    ]

    def build(crawl, scores):
        return web.drop_spam(crawl, scores, by="url", keep_unscored=keep).map(lambda r: r.url)

    assert result_of(build, [fetched(b"", url=url) for url in "cba"], scores) == expected


@pytest.mark.parametrize(
    ("record", "texts"),
    [
        (fetched(b"<nav><a href=/>Home</a></nav><p>a\n b<script>x</script><p>c"), ["a b\nc"]),
        (fetched(b"<p>\xe9t\xe9", "Content-Type: text/html; charset=ISO-8859-1"), ["été"]),
        (fetched('<meta charset="koi8-r"><p>мир'.encode("koi8-r")), ["мир"]),
        (fetched("\ufeff<p>é".encode(), "Content-Type: text/html; charset=latin1"), ["é"]),
        (fetched("<p>é".encode(), "Content-Type: text/html; charset=nonsense"), ["é"]),
        (fetched(b"<b> is text", "Content-Type: text/plain"), ["<b> is text"]),
        (fetched(b"<p>Not found", status=404), []),
        (fetched(b"\x89PNG", "Content-Type: image/png"), []),
        (fetched(b""), []),
    ],
)
def test_main_text(record, texts):
    assert [page.text for page in web.MainText()(record)] == texts


def test_language_and_sentences():
    english = web.Page("1", "u", "News\nDr. Lee kept the files. They are safe now.")
    german = web.Page("2", "u", "Die Dateien sind jetzt sicher, sagt die Bibliothek.")
    assert [web.Language("en")(page) for page in (english, german)] == [True, False]
    assert [sentence.text for sentence in web.Sentences()(english)] == [
        "News",
        "Dr. Lee kept the files.",
        "They are safe now.",
    ]
    with pytest.raises(PipelineError, match="a code such as"):
        web.Language("english")
    with pytest.raises(ppl.RunError, match="no language 'xx'"):
        web.Language("en", "xx").setup()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Elm Press publishes Bog News.", [("Elm Press", "X publish Y", "Bog News")]),
        ("Bog News has long been published by ELM.", [("ELM", "X publish Y", "Bog News")]),
        ("Bog News is not published by ELM.", [("ELM", "X not publish Y", "Bog News")]),
        ("Elm Press doesn't own Bog News.", [("Elm Press", "X not own Y", "Bog News")]),
        ("Bog News, which is owned by ELM, closed.", [("ELM", "X own Y", "Bog News")]),
        ("Ann Lee is the editor of Bog News.", [("Ann Lee", "X editor of Y", "Bog News")]),
        ("Yesterday Elm Press bought Bog News.", [("Elm Press", "X bought Y", "Bog News")]),
        ("Bog News is available from ELM.", [("Bog News", "X avail from Y", "ELM")]),
        ("Note: You can use Bog News.", []),
        ("We read Bog News and Fen Times.", []),
        ("Readers left Elm Press in March.", []),
        ("Elm Press closed; readers blame Ann Lee.", []),
    ],
)
def test_entity_pairs(text, expected):
    found = web.EntityPairs()(web.Sentence(None, None, text))
    assert [(a, feature, b) for (a, b), feature in found if " " in feature] == expected


def random_vectors(seed):
    chance = random.Random(seed)
    return [
        (n, {str(f): chance.random() for f in chance.sample(range(14), chance.randint(1, 3))})
        for n in range(40)
    ]


@pytest.mark.parametrize("method", ["average", "complete", "single"])
def test_distances_and_clusters_agree_with_scipy_on_the_dense_matrix(method):
    vectors, pipeline = random_vectors(method), Pipeline()
    dense = pdist([[vector.get(str(f), 0) for f in range(14)] for _, vector in vectors], "cosine")
    loaded = pipeline.load("data", Given(vectors))
    (distances := web.cosine_distances(loaded)).save("distances")
    # Distances that went through a function of the user's are plain records.
    for threshold, given in [(0.2, distances), (0.7, distances.map(lambda pair: pair))]:
        web.cluster(loaded, given, threshold, method).save(str(threshold))
    sizes = Sizes(split_bytes=500, batch_bytes=900, run_bytes=2000)
    outputs = run_pipeline(pipeline, sizes=sizes, workers=1).outputs
    square = squareform(dense)
    assert outputs["distances"] == [
        ((a, b), pytest.approx(square[a, b])) for a, b in np.argwhere(np.triu(square < 1, 1))
    ]
    for threshold in (0.2, 0.7):
        labels = fcluster(linkage(dense, method), threshold, "distance")
        expected = sorted(np.flatnonzero(labels == n).tolist() for n in set(labels))
        assert sorted(found["members"] for found in outputs[str(threshold)]) == expected


def test_unrelated_and_rare_items():
    def build(features):
        vectors = web.feature_vectors(features, least=2)
        return web.cluster(vectors, web.cosine_distances(vectors))

    assert result_of(build, [("a", "x"), ("b", "y"), ("a", "x"), ("c", "x"), ("b", "y")]) == [
        {"size": 1, "features": ["x"], "members": ["a"]},
        {"size": 1, "features": ["y"], "members": ["b"]},
    ]


def test_a_group_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("ppl.pipeline.web.clustering._LARGEST_GROUP", 3)
    with pytest.raises(ppl.RunError, match="4 items are linked"):
        result_of(
            lambda v: web.cluster(v, web.cosine_distances(v)), [(n, {"x": 1}) for n in range(4)]
        )


def test_steps_in_the_wrong_order_are_refused():
    crawl = Pipeline().load("data", web.Warc())
    with pytest.raises(PipelineError, match="takes Page records or Sentence records"):
        crawl.filter(web.Language)
    with pytest.raises(PipelineError, match="takes Sentence records"):
        crawl.transform(web.MainText).transform(web.EntityPairs)
