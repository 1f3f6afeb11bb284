"""Files from strangers get a diagnostic: never a traceback, a hang or a look outside."""

import os
import random
from itertools import pairwise

import pytest

from ppl.taverna import limits
from ppl.taverna.readers import read
from tests.activities.support import serving
from tests.readers.support import EVERYTHING, INNER, edited, refusal, unpack, written, zipped
from tools.authoring import cross, nested, save, script, workflow
from tools.authoring.bundle import entries
from tools.authoring.t2flow import t2flow_bytes
from tools.fuzz_readers import mutant, outcome

T2FLOW = t2flow_bytes(EVERYTHING)
BUNDLE = entries(EVERYTHING)
ROOT, MAIN = "workflowBundle.rdf", "workflow/everything.rdf"
both_formats = pytest.mark.parametrize("name", ["w.t2flow", "w.wfbundle"])


def with_doctype(content, doctype, text):
    declaration, rest = content.split(b"\n", 1)
    return declaration + doctype.encode() + rest.replace(b"<name>", f"<name>{text}".encode(), 1)


@pytest.mark.parametrize(
    "pack", [lambda edit: edit(T2FLOW), lambda edit: zipped(BUNDLE | {MAIN: edit(BUNDLE[MAIN])})]
)
def test_entities_are_neither_loaded_nor_expanded(tmp_path, pack):
    def attempt(doctype, text=""):
        return written(tmp_path, pack(lambda content: with_doctype(content, doctype, text)))

    secret = written(tmp_path, b"secret", "secret")
    assert (
        "entities"
        in refusal(attempt(f'<!DOCTYPE w [<!ENTITY e SYSTEM "{secret}">]>', "&e;")).reason
    )
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    refusal(attempt(f'<!DOCTYPE w [<!ENTITY e0 "lol">{levels}]>', "&e12;"))
    with serving() as server:
        assert (
            read(attempt(f'<!DOCTYPE w SYSTEM "{server.url}/dtd">')).workflow.name == "everything"
        )
        refusal(attempt(f'<!DOCTYPE w [<!ENTITY % p SYSTEM "{server.url}/p">%p;]>'))
    assert not server.requests


def test_references_out_of_a_bundle_are_refused(tmp_path):
    target = written(tmp_path, BUNDLE[MAIN], "outside.rdf")
    with serving() as server:
        for reference in [
            "../outside.rdf",
            "%2E%2E/outside.rdf",
            target,
            target.as_uri(),
            server.url,
            f".//{target}",
        ]:
            files = edited(BUNDLE, ROOT, MAIN, str(reference))
            for path in (unpack(files, tmp_path / "folder"), written(tmp_path, zipped(files))):
                assert "outside" in refusal(path).reason
    assert not server.requests


@pytest.mark.parametrize("entry", [ROOT, "workflow", "history"])
def test_links_out_of_a_folder_are_refused(tmp_path, entry):
    folder = unpack(BUNDLE, tmp_path / "folder")
    (folder / entry).symlink_to((folder / entry).rename(tmp_path / "moved"))
    assert "outside the bundle" in refusal(folder).reason


def test_a_pipe_in_a_folder_is_not_waited_for(tmp_path):
    folder = unpack(BUNDLE, tmp_path / "folder")
    (folder / MAIN).unlink()
    os.mkfifo(folder / MAIN)
    assert "lacks" in refusal(folder).reason


def test_sizes_are_limited(tmp_path):
    padding = b" " * (limits.DOCUMENT_BYTES // 2 + 1)
    configurations = [name for name in BUNDLE if name.endswith("-proc.json")][:2]
    for content in (
        T2FLOW + padding * 2,
        zipped(BUNDLE | {MAIN: padding * 2}),
        zipped(BUNDLE | {name: BUNDLE[name] + padding for name in configurations}),
        b"<a>" + b"<b/>" * limits.MARKUP + b"</a>",
        zipped(edited(BUNDLE, MAIN, "<Workflow ", "<A/>" * limits.RDF_MARKUP + "<Workflow ")),
        b'<a xmlns="' + b"u" * 100_000 + b'"/>',
        zipped(edited(BUNDLE, MAIN, 'base="', 'base="' + "u" * 100_000)),
        T2FLOW.replace(b"<depth>1", b"<depth>1000000000"),
    ):
        assert refusal(written(tmp_path, content)).code == "limit"


def test_self_nesting(tmp_path):
    t2flow = T2FLOW.replace(
        f'ref="{INNER.identifier}'.encode(), f'ref="{EVERYTHING.identifier}'.encode()
    )
    bundle = edited(
        BUNDLE, "profile/main/configuration/everything-First-0.json", "inner", "everything"
    )
    for content in (t2flow, zipped(bundle)):
        assert refusal(written(tmp_path, content)).code == "self-nesting"


def tower(levels, width):
    flow = workflow("ground", P=script(""))
    for level in range(levels):
        flow = workflow(f"level{level}", **{f"P{n}": nested(flow) for n in range(width)})
    return flow


@both_formats
def test_nesting_is_limited(tmp_path, name):
    assert read(save(tower(limits.NESTING_DEPTH, 1), tmp_path / name)).workflow.processors
    assert "nesting" in refusal(save(tower(limits.NESTING_DEPTH + 1, 1), tmp_path / name)).reason
    assert "processors" in refusal(save(tower(30, 2), tmp_path / name)).reason


@both_formats
@pytest.mark.parametrize("depth", [limits.STRATEGY_DEPTH, 150])
def test_strategies_are_limited(tmp_path, name, depth):
    strategy = "x"
    for _ in range(depth):
        strategy = cross(strategy)
    flow = workflow("w", "x", ["x -> P.x"], P=script("", "x").having(strategy=strategy))
    assert "depth" in refusal(save(flow, tmp_path / name)).reason


def test_rdf_that_loops_or_multiplies(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REFERENCES", 10_000)
    stage = "processor/Find/iterationstrategy/0/"
    uris = [stage, *(f"n{level}" for level in range(30))]
    doubling = "".join(
        f'<CrossProduct rdf:about="{uri}"><productOf rdf:parseType="Collection">'
        f'<CrossProduct rdf:about="{child}"/><CrossProduct rdf:about="{child}"/>'
        "</productOf></CrossProduct>"
        for uri, child in pairwise(uris)
    )
    endless = (
        f'<CrossProduct rdf:about="{stage}"><productOf><rdf:List rdf:about="list">'
        '<rdf:rest rdf:resource="list"/></rdf:List></productOf></CrossProduct>'
    )
    for addition in (doubling, endless):
        files = edited(BUNDLE, MAIN, "<Workflow ", addition + "<Workflow ")
        assert "references" in refusal(written(tmp_path, zipped(files))).reason


@pytest.mark.parametrize(("name", "rounds"), [("w.t2flow", 200), ("w.wfbundle", 40)])
def test_mutants_give_a_diagnostic_or_a_workflow(tmp_path, capfd, name, rounds):
    original = save(EVERYTHING, tmp_path / name).read_bytes()
    outcomes = {
        outcome(written(tmp_path, mutant(original, random.Random(seed)))) for seed in range(rounds)
    }
    assert {"translatable", "unreadable"} <= outcomes
    assert capfd.readouterr() == ("", "")
