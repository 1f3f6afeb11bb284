"""A component: a workflow that is kept in a registry and runs as a nested one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from ppl.taverna.diagnostics import Diagnostic, WorkflowError
from ppl.taverna.model import Document
from ppl.taverna.services.base import Service, Site
lazy from ppl.taverna.readers import read
lazy from ppl.taverna.readers.documents import parse_xml

_WORKFLOW_FILES = ("dataflow.t2flow", "dataflow.wfbundle")


@dataclass(frozen=True)
class Component(Service):
    registry: str
    family: str
    name: str
    # None means the newest.
    version: int | None

    kind = "component"

    def build(self, site: Site) -> NoReturn:
        version = "VERSION" if self.version is None else self.version
        raise site.blocked(
            "component",
            f"It is the component '{self.name}', whose workflow is kept in the registry "
            f"{self.registry}.",
            f"Save that workflow as 'DIR/{self.family}/{self.name}/{version}/{_WORKFLOW_FILES[0]}' "
            "and pass --registry DIR.",
        )

    def locate(self, registries: Sequence[Path]) -> Document | None:
        """The workflow from the first of these folders that has it. The file's own registry is
        never opened. Raises WorkflowError if the workflow cannot be read."""
        for registry in registries:
            if path := self._path_in(registry):
                try:
                    document = read(path)
                except WorkflowError as error:
                    reason = f"Its component, {path}, cannot be read. {error.diagnostic.reason}"
                    raise WorkflowError(replace(error.diagnostic, reason=reason)) from error
                if not _handles_exceptions(registry, registry / self.family):
                    return document
                return replace(
                    document, diagnostics=(*document.diagnostics, self._profile_warning())
                )
        return None

    def _path_in(self, registry: Path) -> Path | None:
        # Names are matched against listings, so that a name such as ".." leads nowhere.
        families = [folder for folder in _folders(registry) if folder.name == self.family]
        components = [c for family in families for c in _folders(family) if c.name == self.name]
        versions = {
            int(folder.name): folder / file
            for component in components
            for folder in _folders(component)
            for file in reversed(_WORKFLOW_FILES)
            if folder.name.isdecimal() and (folder / file).exists()
        }
        return versions.get(max(versions, default=0) if self.version is None else self.version)

    def _profile_warning(self) -> Diagnostic:
        return Diagnostic(
            "component-profile",
            "warning",
            f"The profile of the family '{self.family}' handles exceptions. The component runs as "
            "a plain nested workflow: errors keep their messages, a list that holds an error "
            "becomes one error, and there is no error_channel output.",
            "Read the errors from the component's other outputs.",
        )


def refuse_error_channel(found: Document, site: Site) -> None:
    """Taverna adds this output where the family's profile handles exceptions."""
    name = "error_channel"
    if name not in found.workflow.outputs and any(port.name == name for port in site.outputs):
        raise site.blocked(
            "component-profile",
            f"Its output '{name}' comes from the exception handling of its family's profile, "
            "which ppl does not apply.",
            "Remove that link, or give the processor a stand-in with --overrides FILE.",
        )


def _folders(parent: Path) -> list[Path]:
    return [child for child in parent.iterdir() if child.is_dir()] if parent.is_dir() else []


def _handles_exceptions(registry: Path, family: Path) -> bool:
    """A family's file `profile` holds the name of one of the registry's XML profiles."""
    if not (family / "profile").is_file():
        return False
    name = (family / "profile").read_bytes().strip()
    for path in registry.glob("*.xml"):
        try:
            profile = parse_xml(path.read_bytes())
        except WorkflowError:
            continue
        if profile.findtext("{*}name", "").strip().encode() == name:
            return profile.find(".//{*}exceptionHandling") is not None
    return False
