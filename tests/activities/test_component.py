import pytest

import ppl
from ppl.taverna.diagnostics import WorkflowError
from ppl.taverna.services.base import Site
from ppl.taverna.services.component import Component
from tools.authoring import activity, save, script, workflow


@pytest.fixture
def registry(tmp_path):
    for version in (2, 10):
        (folder := tmp_path / f"registry/Images/Get size/{version}").mkdir(parents=True)
        save(workflow(f"version{version}"), folder / "dataflow.t2flow")
    return tmp_path / "registry"


def component(version, family="Images"):
    return Component("http://registry.invalid", family, "Get size", version)


def test_the_version_is_found_in_the_first_registry_that_has_it(registry, tmp_path):
    registries = [tmp_path / "absent", registry]
    assert component(2).locate(registries).workflow.name == "version2"
    assert component(None).locate(registries).workflow.name == "version10"
    assert component(3).locate(registries) is None


def test_names_cannot_leave_the_registry(registry, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    for family in ("../registry/Images", str(registry / "Images")):
        assert component(2, family).locate([empty]) is None


def test_a_profile_that_handles_exceptions_draws_a_warning(registry):
    assert not component(2).locate([registry]).diagnostics
    (registry / "Images/profile").write_text("Strict")
    (registry / "p.xml").write_text(
        '<profile xmlns="urn:p"><name>Strict</name><exceptionHandling/></profile>'
    )
    assert [d.code for d in component(2).locate([registry]).diagnostics] == ["component-profile"]


def test_an_unreadable_component_names_its_file(registry):
    (registry / "Images/Get size/2/dataflow.t2flow").write_text("<")
    with pytest.raises(WorkflowError, match=r"2/dataflow\.t2flow, cannot be read"):
        component(2).locate([registry])


def test_without_a_registry_it_asks_for_one():
    with pytest.raises(WorkflowError, match="--registry DIR") as raised:
        component(2).build(Site("P", (), ()))
    assert raised.value.diagnostic.verdict == "blocked"


def diagnostics_of_a_user(registry, port):
    """Of a workflow that links this port of a component, whose script has a syntax error."""
    inner = workflow("inner", links=["S.out -> out"], S=script("out = (;", "", "out"))
    path = save(inner, registry / "Images/Get size/10/dataflow.t2flow")
    path.write_text(path.read_text().replace("<processors>", "\n" * 1000 + "<processors>"))
    bean = (
        "<bean><registryBase>http://registry.invalid</registryBase>"
        "<familyName>Images</familyName><componentName>Get size</componentName></bean>"
    )
    step = activity("component.ComponentActivity", bean, "", "out error_channel:1")
    outer = workflow("outer", links=[f"C.{port} -> out"], C=step)
    return ppl.check(save(outer, registry / "outer.t2flow"), registries=[registry]).diagnostics


def test_a_linked_error_channel_blocks(registry):
    (found,) = diagnostics_of_a_user(registry, "error_channel")
    assert (found.code, found.verdict) == ("component-profile", "blocked")


def test_a_fault_inside_points_at_a_line_of_the_checked_file(registry):
    found = diagnostics_of_a_user(registry, "out")[0]
    assert (found.code, found.processor) == ("script-syntax", "C/S")
    assert (
        "<activity>" in (registry / "outer.t2flow").read_text().split("\n")[found.position.line - 1]
    )
