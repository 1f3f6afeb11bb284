import gzip
import hashlib
import io
import pickle
import random

import fsspec
import pytest
from fastwarc.warc import ArchiveIterator

import ppl
from ppl import RunError, UsageError
from ppl.pipeline import Pipeline
from ppl.pipeline.web import Warc
from ppl.runtime.records.batches import records
from ppl.runtime.sizes import Sizes
from tests.reads.splitting import blocked, read_all
from tests.support import run
from tests.web.archives import bare, record, response

# Among them an archive in an archive, plain and compressed.
BLOCKS = [b"a", b"", b"\r\n\r\n" + bare(b"inner"), gzip.compress(bare(b"inner"), mtime=0), b"z\n"]
PACKINGS = {
    "plain": b"".join,
    # Stored, so that the inner member's bytes are in the file as they are.
    "members": lambda found: b"".join(gzip.compress(one, 0, mtime=0) for one in found),
    "one member": lambda found: gzip.compress(b"".join(found)),
    "members anywhere": lambda found: b"".join(
        gzip.compress(half) for one in found for half in (one[:30], b"", one[30:])
    ),
    "bgzf": lambda found: blocked(b"".join(found), 150),
}


@pytest.fixture
def read(tmp_path):
    def read(data, *sizes, retries=None, **options):
        (path := tmp_path / "a.warc").write_bytes(data)
        batches = read_all(Warc(**options), path, *sizes, retries=retries)
        return [found for batch in batches for found in records(batch)]

    return read


@pytest.mark.parametrize("packing", PACKINGS)
def test_each_record_is_read_once_at_every_split_size(read, packing):
    data = PACKINGS[packing](list(map(bare, BLOCKS)))
    for size in range(1, len(data) + 1):
        assert [found.block for found in read(data, size, 1 + size * 7 % 300)] == BLOCKS


@pytest.mark.parametrize("packing", ["plain", "members", "one member"])
def test_large_records_agree_with_fastwarc(read, packing):
    chance, retries = random.Random(1), []
    sizes = [chance.choice([0, 900, 70_000, 400_000]) for _ in range(20)]
    data = PACKINGS[packing]([response(chance.randbytes(n), url=f"u{n}") for n in [9, *sizes]])
    expected = [
        (one.headers["WARC-Target-URI"], one.reader.read())
        for one in ArchiveIterator(io.BytesIO(data))
    ]
    assert [(r.url, r.body) for r in read(data, 150_001, 50_000, retries=retries)] == expected
    assert not retries


def test_fields_and_columns(tmp_path):
    packed = gzip.compress(b"<p>hi")
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    coded = "Content-Type: Text/HTML; charset=latin1", "Content-Encoding: gzip"
    (path := tmp_path / "a").write_bytes(
        record(b"GET / HTTP/1.1\r\n\r\n", kind="request")
        + response(chunked, *coded, "Transfer-Encoding: chunked", WARC_TREC_ID="t1")
        + response(b"stored decoded", *coded, status=404, url="<http://example.org/b>")
        + record(b"text", kind="conversion", Content_Type="text/plain")
    )
    (batch,) = (batch for batch in read_all(Warc(), path) if len(batch) > 1)
    first = pickle.loads(pickle.dumps(batch.records()[0]))
    assert (first.id, first.charset, first.date) == ("t1", "latin1", "2020-01-02T03:04:05Z")
    assert batch["url"].to_pylist() == ["http://example.org/", "http://example.org/b"]
    assert batch["status"].to_pylist() == [200, 404]
    assert [(r.content_type, r.body) for b in read_all(Warc(), path) for r in b.records()] == [
        ("text/html", b"<p>hi"),
        ("text/html", b"stored decoded"),
        ("text/plain", b"text"),
    ]
    assert sum(map(len, read_all(Warc(None), path))) == 4
    with pytest.raises(UsageError, match="Did you mean 'response'"):
        Warc(["responses"])


@pytest.mark.parametrize("packing", ["plain", "members"])
def test_a_file_that_is_cut_inside_a_record_is_refused(read, packing):
    first = PACKINGS[packing]([bare(b"one")])
    data = first + PACKINGS[packing]([bare(b"two")])
    for size in range(len(first) + 1, len(data) - 3):
        with pytest.raises(RunError, match=r"a\.warc.* at byte \d+"):
            read(data[:size], 40)


@pytest.mark.parametrize("packing", ["plain", "members"])
def test_a_changed_byte_is_noticed(read, packing):
    sound = [response(b"first"), response(b"second"), response(b"third")]
    data, at = PACKINGS[packing](sound), len(PACKINGS[packing](sound[:1]))
    for size in (100, 10_000):
        with pytest.raises(RunError, match=f"at byte {at}: .*(digest|cannot be decompressed)"):
            read(data.replace(b"second", b"secomd"), size)


@pytest.mark.parametrize("algorithm", ["md5", "sha1", "sha256", "sha512", "blake2s"])
def test_right_digests_pass(read, algorithm):
    digest = f"WARC-Block-Digest: {algorithm}:{hashlib.new(algorithm, b'x').hexdigest()}\r\n"
    assert read(bare(b"x").replace(b"Content", digest.encode() + b"Content"))[0].body == b"x"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"<html>no archive</html>", {}, "byte 0: no WARC record starts here"),
        (bare(b"text", -2) + bare(b"x"), {}, "byte 0: .*Content-Length.*lenient=True"),
        (bare(b"x", 10**15), {}, "more than Warc\\(largest="),
        (bare(b"x", url=b"u" * 40_000), {"lenient": True}, "longer than 32 KiB"),
    ],
    ids=range(4),
)
def test_what_is_no_record_is_refused(read, data, options, message):
    with pytest.raises(RunError, match=message):
        read(data, **options)


def test_a_decompression_bomb_is_refused(read, monkeypatch):
    monkeypatch.setattr("ppl.runtime.formats.warc.records._LARGEST_BODY", 5000)
    (found,) = read(response(gzip.compress(bytes(10**6)), "Content-Encoding: gzip"))
    with pytest.raises(ValueError, match="when decompressed"):
        len(found.body)


def test_an_archive_as_dirty_as_clueweb_is_read_leniently_from_cluster_storage(read):
    errors = [0, -3, 9, 0, 500]
    data = b"".join(bare(b"page %d" % e, e, b"\n", b"http://a/\xe9\xc3\xa9") for e in errors)
    pages = [b"page %d" % error for error in errors]
    for size in range(1, len(data), 7):
        assert [found.block for found in read(data, size, size, lenient=True)] == pages
    fsspec.filesystem("memory").pipe("/crawl/a.warc", data)
    pipeline = Pipeline()
    pipeline.load("data", Warc(lenient=True)).split(lambda r: r.url).count().save("out")
    sizes = Sizes(split_bytes=70)
    result = run(ppl.api.prepare(pipeline).job, {"data": "memory://crawl"}, sizes=sizes, workers=1)
    assert result.outputs["out"] == [("http://a/%E9é", 5)]
    assert result.notes == ["'data': wrong lengths: 3"]
