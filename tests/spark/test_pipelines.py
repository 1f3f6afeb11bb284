import pytest

import ppl
from ppl.pipeline import Pipeline
from tests.pipelines.running import Given, run_pipeline
from tests.pipelines.test_running import with_helper
from tests.support import TINY

pytestmark = [pytest.mark.usefixtures("spark"), pytest.mark.xdist_group("spark")]


def test_the_users_modules_reach_the_workers(tmp_path):
    (tmp_path / "in").write_text("a b\nc\n")
    result = ppl.run(with_helper(tmp_path / "source"), {"data": tmp_path / "in"}, engine="spark")
    assert result.outputs == {"result": ["Abench", "Cbench"]}


def test_shuffles_give_the_local_engines_result():
    pipeline = Pipeline()
    numbers = pipeline.load("data", Given(list(range(12)))).split(lambda n: n % 3)
    numbers.sum().join(numbers.concat("-")).cross(numbers.values()).values().save("out")
    assert (
        run_pipeline(pipeline, engine="spark", sizes=TINY).outputs == run_pipeline(pipeline).outputs
    )
