import functools
import zipfile

import pytest
from lxml import etree

from ppl.taverna.readers import read
from tests.readers.support import EVERYTHING, outline
from tests.shared import SAMPLES, SHARED, needs_shared
from tools.authoring import save
from tools.make_samples import WORKFLOWS, write_samples


class LocalSchemas(etree.Resolver):
    """The schemas import some of each other by URL."""

    def resolve(self, url, public_id, context):
        if url.startswith("http"):
            path = SHARED / "schemas/scufl2" / url.rpartition("/")[2]
            return self.resolve_filename(str(path), context)
        return None


@functools.cache
def schema(name):
    parser = etree.XMLParser()
    parser.resolvers.add(LocalSchemas())
    return etree.XMLSchema(etree.parse(SHARED / "schemas" / name, parser))


def test_the_samples_are_current(tmp_path):
    write_samples(tmp_path)
    stale = [
        p.name for p in tmp_path.iterdir() if p.read_bytes() != (SAMPLES / p.name).read_bytes()
    ]
    assert not stale, "run: python -m tools.make_samples"


@pytest.mark.parametrize("name", [flow.name for flow in WORKFLOWS])
def test_both_formats_read_alike(name):
    assert outline(read(SAMPLES / f"{name}.wfbundle")) == outline(read(SAMPLES / f"{name}.t2flow"))


@needs_shared
@pytest.mark.parametrize("flow", [*WORKFLOWS, EVERYTHING], ids=lambda flow: flow.name)
def test_what_is_written_is_valid(tmp_path, flow):
    # libxml2 does not see the beans of plug-ins, such as XPath, in the extended schema.
    schema("t2flow/t2flow.xsd" if flow is EVERYTHING else "t2flow/t2flow-extended.xsd").assertValid(
        etree.parse(save(flow, tmp_path / "w.t2flow"))
    )
    with zipfile.ZipFile(save(flow, tmp_path / "w.wfbundle")) as bundle:
        for name in bundle.namelist():
            if name.endswith(".rdf"):
                schema("scufl2/scufl2.xsd").assertValid(etree.fromstring(bundle.read(name)))
