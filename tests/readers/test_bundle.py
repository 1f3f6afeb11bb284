import json
import zipfile

import pytest

from ppl.taverna.readers import read
from ppl.taverna.services.faulty import Misconfigured, Unconfigured
from tests.readers.support import (
    EVERYTHING,
    edited,
    named,
    outline,
    refusal,
    unpack,
    written,
    zipped,
)
from tests.shared import CORPUS, needs_shared
from tools.authoring.bundle import entries
from tools.authoring.t2flow import t2flow_bytes

CLEAN = entries(EVERYTHING)
MAIN = "workflow/everything.rdf"
CONFIGURATION = "profile/main/configuration/everything-{}.json"
(HISTORY,) = (name for name in CLEAN if name.startswith("history/"))


@pytest.fixture
def expected(tmp_path):
    return outline(read(written(tmp_path, t2flow_bytes(EVERYTHING), "twin")).workflow)


def without(*prefixes):
    return {name: content for name, content in CLEAN.items() if not name.startswith(prefixes)}


def inside(folder):
    return {folder + name: content for name, content in CLEAN.items()}


PACKINGS = {
    "clean": zipped(CLEAN),
    "in a folder": zipped(inside("mon dossier é/w.wfbundle/")),
    "by macOS": zipped(
        inside("w/") | {"__MACOSX/w/._workflowBundle.rdf": b"\0", "w/.DS_Store": b"\0"}
    ),
    "with backslashes": zipped({n.replace("/", "\\"): c for n, c in inside("w/").items()}),
    "zipped twice": zipped({"download/w.WFBUNDLE": zipped(CLEAN), "download/README": b""}),
    "a zipped t2flow": zipped({"w.t2flow": t2flow_bytes(EVERYTHING)}),
    "bom and crlf": zipped(
        {n: b"\xef\xbb\xbf" + c.replace(b"\n", b"\r\n") for n, c in CLEAN.items()}
    ),
    "with a stray entry": zipped(CLEAN | {"../../LICENSE": b""}),
    "with no configuration but the original's": zipped(without("profile/main/")),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_bundle_reads_like_its_twin(tmp_path, expected, packing):
    assert outline(read(written(tmp_path, PACKINGS[packing])).workflow) == expected


def test_an_unpacked_bundle(tmp_path, expected):
    folder = unpack(CLEAN, tmp_path / "outer/inner")
    assert outline(read(folder).workflow) == outline(read(folder.parent).workflow) == expected


def test_positions_name_the_entry_and_the_line(tmp_path):
    position = named(read(written(tmp_path, zipped(CLEAN))).workflow, "Mix").position
    assert position.entry == MAIN
    assert b'rdf:about="processor/Mix/"' in CLEAN[MAIN].splitlines()[position.line - 1]


def test_the_use_of_the_original_is_reported(tmp_path):
    (warning,) = read(written(tmp_path, zipped(CLEAN))).diagnostics
    assert (warning.code, warning.position.entry) == ("original-used", HISTORY)
    assert "settings of Mix, Run, so" in warning.reason


def test_the_bundle_outranks_its_original(tmp_path):
    files = edited(CLEAN, CONFIGURATION.format("Mix-0"), "p + q", "q + p")
    mix = named(read(written(tmp_path, zipped(files))).workflow, "Mix")
    assert mix.activities[0].service.text == "out = q + p;"


def test_without_an_original_only_the_incomplete_activity_is_blocked(tmp_path):
    files = without("history/") | {HISTORY: b"<broken", CONFIGURATION.format("Text-0"): b"{}"}
    document = read(written(tmp_path, zipped(files)))
    assert [warning.code for warning in document.diagnostics] == ["original-unreadable"]
    assert named(document.workflow, "Run").activities[0].service == Unconfigured("tool")
    assert isinstance(named(document.workflow, "Text").activities[0].service, Misconfigured)


def test_a_loop_is_never_dropped_for_want_of_its_condition(tmp_path):
    lost = json.dumps({"loop": {"conditionActivity": "absent"}}).encode()
    files = without("history/") | {CONFIGURATION.format("Mix-proc"): lost}
    mix = named(read(written(tmp_path, zipped(files))).workflow, "Mix")
    assert isinstance(mix.loop.condition, Unconfigured)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (zipped(CLEAN)[:-100], "damaged zip"),
        (zipped({"notes.txt": b""}), "no workflow bundle"),
        (zipped(inside("a/") | inside("b/")), "2 workflows"),
        (zipped(without(MAIN)), f"lacks its document {MAIN}"),
        (zipped(CLEAN, zipfile.ZIP_BZIP2), "Unpack it"),
        (zipped(CLEAN | {CONFIGURATION.format("Text-0"): b"{"}), "not valid JSON"),
        (zipped(edited(CLEAN, MAIN, 'resource="out/mixed"', 'resource="out/x"')), "out/x"),
        (CLEAN["workflowBundle.rdf"], "whole .wfbundle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_bundles_are_explained(tmp_path, content, words):
    assert words in refusal(written(tmp_path, content)).message


@needs_shared
@pytest.mark.parametrize("path", sorted(CORPUS.glob("*/*.wfbundle")), ids=lambda path: path.stem)
def test_each_generation_reads_like_its_original(tmp_path, path):
    with zipfile.ZipFile(path) as bundle:
        originals = [bundle.read(name) for name in bundle.namelist() if name.endswith(".t2flow")]
    workflow = read(path).workflow
    assert workflow.processors
    for original in originals:
        assert outline(workflow) == outline(read(written(tmp_path, original)).workflow)


@needs_shared
def test_the_oldest_generation_needs_no_original(tmp_path):
    path = CORPUS / "research-objects/Mining_the_Kegg_path.wfbundle"
    with zipfile.ZipFile(path) as bundle:
        own = {name: bundle.read(name) for name in bundle.namelist() if "history" not in name}
    assert outline(read(written(tmp_path, zipped(own)))) == outline(read(path))


@needs_shared
def test_the_main_profile_renames_ports():
    workflow = read(CORPUS / "taverna-language/example.wfbundle").workflow
    (binding,) = named(workflow, "Hello").activities
    assert (binding.input_map, binding.output_map) == (
        {"name": "personName"},
        {"hello": "greeting"},
    )
    assert "JOptionPane" in binding.service.text
    assert named(workflow, "wait4me").activities == ()
