from dataclasses import replace
from functools import cache

from ppl import api
from ppl.pipeline import Pipeline
from ppl.pipeline.variants import Variants
from ppl.runtime.records.batches import concat
from tests.reads.splitting import read_all
from tests.shared import SAMPLES, SHARED
from tests.support import TINY, run

SPECIFICATION = sorted((SHARED / "formats" / "vcf").glob("*.vcf"))
# A file of a hundred sites has several splits, each of several batches.
SMALL = replace(TINY, batch_bytes=1500, split_bytes=4000, run_bytes=6000, batch_rows=64)


def batch_of(path):
    return concat(read_all(Variants(), path))


def lines_in(batches):
    return b"".join(batch.lines() for batch in batches).decode().splitlines(keepends=True)


@cache
def sample(name):
    return api.prepare(SAMPLES / f"{name}.py").job


def pairs(job, inputs, **options):
    return list(map(tuple, run(job, inputs, **{"workers": 1} | options).outputs["result"]))


def job_of(build, saver=None):
    pipeline = Pipeline()
    build(pipeline.load("data", Variants())).save("result", saver)
    return api.prepare(pipeline).job


def saved(job, inputs, out, **options):
    run(job, inputs, out=out, **{"workers": 1} | options)
    (file,) = (out / "result").iterdir()
    return file
