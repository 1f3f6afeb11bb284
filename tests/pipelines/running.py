from ppl import api
from ppl.pipeline import Loader, Pipeline
from ppl.runtime.formats.base import Split
from ppl.runtime.sizes import Sizes
from tests.support import TINY, run


class Given(Loader):
    """Records that the test supplies, three a split. The input file only has to exist."""

    record_type = None

    def __init__(self, records):
        self.records = records

    def splits(self, location, size, split_bytes):
        step = 3 if split_bytes < 1000 else 10**9
        return [Split(location, at, at + step, 1) for at in range(0, len(self.records), step)]

    def read(self, split, batch_bytes):
        yield self.records[split.start : split.stop]


def run_pipeline(pipeline, inputs=None, **options):
    everything = dict.fromkeys((p for p, s in pipeline.inputs.items() if s is None), __file__)
    return run(api.prepare(pipeline).job, everything | (inputs or {}), **options)


def result_of(build, *collections):
    """`build` gets a collection for each list. The result must not depend on how work is cut up."""
    pipeline = Pipeline()
    loaded = [pipeline.load(f"in{n}", Given(records)) for n, records in enumerate(collections)]
    build(*loaded).save("out")
    whole, cut = (
        run_pipeline(pipeline, sizes=s, workers=1).outputs["out"] for s in (Sizes(), TINY)
    )
    assert cut == whole
    return whole
