"""The Oozie workflow and the Cloudgene manifest.

Neither server is run. The tests fill in each file's command, and run that.
"""

import html
import json
import re
import zipfile

import pytest
import yaml
from lxml import etree

import ppl
from tests.engines.running import start
from tests.semantics.scripts import PAIR, SIZES
from tests.shared import SAMPLES, SHARED, needs_shared
from tests.support import json_lines, parts
from tools.authoring import constant, save, workflow

pytestmark = pytest.mark.usefixtures("without_ppl")

TEXT = "two words & <b> $(touch ran) é\n"
FLOWS = {
    "pair": workflow("pair", "a b", ["a -> P.a", "b -> P.b", "P.out -> out"], P=PAIR.step),
    "deep": workflow("deep", "a:2 b", ["a -> P.a", "b -> P.b", "P.out -> out"], P=SIZES.step),
    "none": workflow("", links=["C.value -> out"], C=constant("x")),
    "odd": workflow('-- ${x} "<%é\n' * 9, "a-b a_b ${x}", ["a-b -> x", "a_b -> y", "${x} -> z"]),
}


def package(flow, folder):
    path = save(FLOWS[flow], folder / "w.t2flow") if flow in FLOWS else SAMPLES / flow
    return ppl.translate(path, folder / "made", target="mapreduce", oozie=True, cloudgene=True)


def filled(word, values):
    return re.sub(r"\$\{(\w+)\}", lambda match: str(values[match[1]]), word)


def values_in(out, port="out"):
    return [row["value"] for row in json_lines(parts(out, port))]


@needs_shared
@pytest.mark.parametrize("flow", [*FLOWS, "vcf_chunks.py"])
def test_the_oozie_workflow_is_valid(flow, tmp_path):
    document = etree.parse(package(flow, tmp_path) / "oozie" / "workflow.xml")
    both = "".join(
        f'<import namespace="uri:oozie:{name}:1.0" schemaLocation="{file}-1.0.xsd"/>'
        for name, file in [("workflow", "oozie-workflow"), ("shell-action", "shell-action")]
    )
    schema = f'<schema xmlns="http://www.w3.org/2001/XMLSchema">{both}</schema>'
    location = f"{SHARED}/schemas/oozie/both.xsd"
    etree.XMLSchema(etree.fromstring(schema, base_url=location)).assertValid(document)
    declared = [name.text for name in document.iterfind(".//{*}name")]
    used = re.findall(r"\$\{(\w+)\}", etree.tostring(document).decode())
    assert sorted(declared) == sorted(used)


def test_oozies_command_runs_the_job(tmp_path):
    oozie = package("pair", tmp_path) / "oozie"
    document = etree.parse(oozie / "workflow.xml")
    archive, _, folder = document.findtext(".//{*}archive").partition("#")
    zipfile.ZipFile(oozie / archive).extractall(tmp_path / folder)
    (tmp_path / "lines").write_text("1\n2\n")
    values = {p.findtext("{*}name"): p.findtext("{*}value") for p in document.iter("{*}property")}
    values |= {"out": "out", "master": "local", "lines_a": "lines", "in_b": TEXT}
    words = [filled(word.text, values) for word in document.iter("{*}exec", "{*}argument")]
    for _ in ("first", "again"):
        done = start(tmp_path, *words)
        assert done.returncode == 0, done.stderr
    assert values_in(tmp_path / "out") == [f"1{TEXT}", f"2{TEXT}"]


def submit(job, folder, **given):
    """Text is escaped and written to a file, an upload gets a folder, and the rest is null."""
    manifest = yaml.safe_load((job / "cloudgene.yaml").read_text())["workflow"]
    values = {"CLOUDGENE_APP_LOCATION": job, manifest["outputs"][0]["id"]: folder / "out"}
    for field in manifest["inputs"]:
        name, place = field["id"], folder / field["id"]
        if "writeFile" in field:
            place.write_text(html.escape(given.get(name, "")))
        elif field["type"] == "local_folder" and name in given:
            place.mkdir()
            (place / "my upload").write_text(given[name])
        else:
            place = given.get(name, "null")
        values[name] = place
    (folder / "out").mkdir()
    return start(folder, *filled(manifest["steps"][0]["cmd"], values).split(" "))


@pytest.mark.parametrize(
    ("flow", "given", "expected"),
    [
        ("pair", {"in_a": TEXT, "in_b": "null"}, [f"{TEXT}null"]),
        ("pair", {"lines_a": "1\n2", "lines_b": "x\ny", "combine": "dot"}, ["1x", "2y"]),
        ("deep", {"in_a": json.dumps({"a": [["x"], []]}), "in_b": "!"}, ["2!"]),
        ("none", {}, ["x"]),
    ],
)
def test_cloudgenes_command_runs_the_job(flow, given, expected, tmp_path):
    done = submit(package(flow, tmp_path), tmp_path, **given)
    assert done.returncode == 0, done.stderr
    assert values_in(tmp_path / "out") == expected


def test_a_pipelines_form_has_its_files_and_parameters(tmp_path):
    manifest = yaml.safe_load((package("vcf_chunks.py", tmp_path) / "cloudgene.yaml").read_text())
    fields = {f["description"]: (f["type"], f["required"]) for f in manifest["workflow"]["inputs"]}
    assert fields == {"bases": ("textarea", False), "data": ("local_folder", True)}


def test_ports_with_odd_names_stay_apart_and_an_empty_field_is_missing(tmp_path):
    done = submit(package("odd", tmp_path), tmp_path, in_a_b="1", in_x="3")
    assert done.returncode == 2
    assert "no value for input 'a_b'" in done.stderr
