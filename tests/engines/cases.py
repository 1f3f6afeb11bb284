"""The conformance cases. Each makes its job and inputs in a folder that it is given."""

import argparse
import json
import re
import shlex
import time
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any

from ppl import Error, Lines
from ppl.api import prepare
from ppl.pipeline import Pipeline
from ppl.runtime import options
from ppl.runtime.sizes import Sizes
from tests.conformance import recorded
from tests.engines.running import ON_THE_ENGINE
from tests.pipelines.running import Given
from tests.pipelines.test_running import with_helper
from tests.semantics.generated import Generator, value
from tests.semantics.scripts import JOIN, PAIR, PICKY, SAME
from tests.shared import SAMPLES
from tests.support import TINY, E, checked
from tools.authoring import cross, dot, script, tool, workflow

TEXTS = [
    "a\tb",
    "c\rd",
    "e\nf\r\n",
    "g\0h",
    "",
    " ",
    "\\N",
    "null",
    "{(1),(2)}",
    "$x `y`",
    "é𝄞\u2028",
]
BYTES = [b"\xff\0\t\r\n", bytes(range(256))]

# Between them: dots, crosses, groups, nesting, merges, XML splitters, tools and failures.
RECORDED = [
    "amiga_conesearch_from_a_file_of_targets_position-f2f1d2",
    "associate_hessi_flares_with_active_regions_93903-7a0825",
    "calculating_the_total_luminosity_of_a_galaxy_usi-cc0c66",
    "download_structures_from_pubchem_given_chemical-b27f4a",
    "get_pathway_genes_and_gene_description_by_entrez-cb0b7e",
    "kegg_pathway_analysis_437184-674955",
    "monthly_counts_for_event_occurences_between_begi-049bf5",
    "ncbi_gi_to_kegg_pathways_966564-e83d9c",
    "pubmed_search_136927-2fe6d2",
    "triplify_kegg_database_list_myexperiments_kegg_n-48d72e",
    "untitled_631767-164779",
    "what_s_the_season_681424-660d74",
]


@dataclass(frozen=True)
class Case:
    job: Any
    inputs: dict
    # Outputs that are known without running anything.
    expected: dict = field(default_factory=dict)
    sizes: Sizes = ON_THE_ENGINE


def _documented_inputs(path):
    """From the command in a sample pipeline's docstring."""
    text = re.sub(r"\\+\n", " ", path.read_text())
    words = shlex.split(re.search(r'ppl run \S+(.*?)(?:""")?$', text, re.MULTILINE)[1])
    options.add_arguments(parser := argparse.ArgumentParser())
    return dict(options.from_arguments(parser.parse_args(words)).inputs)


def sample(path, folder):
    if path.suffix == ".py":
        inputs = _documented_inputs(path)
    elif path.stem == "demonstration":
        inputs = {"Input": Lines(SAMPLES / "lines.txt")}
    elif path.stem == "tiff_to_jp2":
        images = sorted(map(str, path.with_name("images").iterdir()))
        inputs = {"Images": images, "Destination": str(folder / "copies")}
    else:
        inputs = json.loads(path.with_suffix(".json").read_text())
    return Case(prepare(path).job, inputs)


def recorded_run(name, _):
    job = prepare(recorded.workflow_of(name), replay=recorded.RUNS / name / "replay.json").job
    return Case(job, recorded.values(recorded.load(name, "inputs")), recorded.expected(name))


def generated(seed, _):
    random = Random(seed)
    job = checked(Generator(random).flow()[0]).job
    inputs = {port.name: value(random, port.depth, errors=True) for port in job.workflow.inputs}
    return Case(job, inputs, sizes=TINY)


def awkward_values(_):
    """Through a script and a tool, in one stage."""
    lists = [TEXTS, [], [*BYTES, Error("broken")], [], ["x"]]
    echo = tool("cat in > out", files="in:0:bytes", outputs={"out:0:bytes": "out"})
    links = ["a -> same", "a -> Tool.in", "Tool.out -> copied", "a -> P.a", "P.out -> scripted"]
    flow = workflow("w", "a:2", links, Tool=echo, P=PICKY.step)
    same = [TEXTS, [], [*BYTES, E], [], ["x"]]
    return Case(checked(flow).job, {"a": lists}, {"same": same}, TINY)


def awkward_values_between_stages(_):
    links = ["a -> Same.a", "Same.out -> Dot.a", "b -> Dot.b", "Dot.out -> dotted"]
    links += ["Same.out -> Cross.a", "b -> Cross.b", "Cross.out -> Join.a", "Join.out -> joined"]
    flow = workflow(
        "w",
        "a:1 b:1",
        links,
        Same=SAME.step,
        Dot=PAIR.step.having(strategy=dot("a", "b")),
        Cross=PAIR.step.having(strategy=cross("a", "b")),
        Join=JOIN.step,
    )
    others = TEXTS[::-1]
    expected = {
        "dotted": [a + b for a, b in zip(TEXTS, others, strict=True)],
        "joined": [*("-".join(a + b for b in others) for a in TEXTS), E],
    }
    inputs = {"a": [*TEXTS, Error("broken")], "b": others}
    return Case(checked(flow).job, inputs, expected, replace(TINY, task_bytes=1000))


def no_items(folder):
    (folder / "empty").touch()
    flow = workflow("w", "a:1", ["a -> P.a", "P.out -> out"], P=SAME.step)
    return Case(checked(flow).job, {"a": Lines(folder / "empty")}, {"out": []})


def shuffle_order(_):
    """The first task ends last, and each key's values still come in the order of the input."""

    def keyed(number):
        time.sleep(0.5 * (number == 0))
        return keys[number % len(keys)], number

    keys, numbers = TEXTS[:5], range(15)
    pipeline = Pipeline()
    pairs = pipeline.load("data", Given(list(numbers))).map(keyed).split(lambda pair: pair[0])
    pairs.summarize(lambda _, values: "-".join(str(n) for _, n in values)).save("out")
    expected = sorted((key, "-".join(map(str, numbers[n::5]))) for n, key in enumerate(keys))
    return Case(prepare(pipeline).job, {"data": __file__}, {"out": expected}, TINY)


def joins_of_records(_):
    pipeline = Pipeline()
    numbers = pipeline.load("data", Given(list(range(12)))).split(lambda n: n % 3)
    numbers.sum().join(numbers.concat("-")).cross(numbers.values()).values().save("out")
    return Case(prepare(pipeline).job, {"data": __file__}, sizes=TINY)


def own_modules(folder):
    (folder / "in").write_text("a b\nc\n")
    job = prepare(with_helper(folder / "source")).job
    return Case(job, {"data": str(folder / "in")}, {"result": ["Abench", "Cbench"]})


def jvm_mode(_):
    flow = workflow("w", "a", ["a -> P.a", "P.out -> out"], P=script("out = eval(a);", "a", "out"))
    return Case(checked(flow).job, {"a": ["1+2", "7/2"]}, {"out": ["3", "3"]})


_OWN = [
    awkward_values,
    awkward_values_between_stages,
    no_items,
    shuffle_order,
    joins_of_records,
    own_modules,
    jvm_mode,
]
_SAMPLES = sorted(p for p in SAMPLES.rglob("*") if p.suffix in (".py", ".t2flow", ".wfbundle"))

CASES = {
    **{case.__name__: case for case in _OWN},
    **{f"sample-{path.name}": partial(sample, path) for path in _SAMPLES},
    **{f"recorded-{name}": partial(recorded_run, name) for name in RECORDED},
    **{f"generated-{seed}": partial(generated, seed) for seed in range(4)},
}
