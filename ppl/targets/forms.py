"""A job's ports as the named fields that Oozie's parameters and Cloudgene's form fill in."""

import re
from dataclasses import dataclass
from itertools import count
from typing import Literal

from ppl.runtime.job import Job
from ppl.runtime.records.job import REQUIRED, PipelineJob

Kind = Literal["text", "files", "json", "combine"]


@dataclass(frozen=True)
class Field:
    # Both are safe in XML, in YAML and in either system's expressions. The port's name may not be.
    id: str
    label: str
    kind: Kind
    port: str
    required: bool


def plain_name(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:36]
    return plain if plain[:1].isalpha() else f"x{plain}"


def fields_of(job: Job) -> list[Field]:
    """A prefix keeps each id apart from the keywords of those expression languages."""
    fields: dict[str, Field] = {}

    def add(prefix: str, port: str, about: str, kind: Kind, *, required: bool) -> None:
        first = plain_name(f"{prefix}_{port}")
        ids = (first if number == 1 else f"{first}_{number}" for number in count(1))
        unique = next(one for one in ids if one not in fields)
        label = re.sub(r"[^\w .-]+", " ", port).strip() + about
        fields[unique] = Field(unique, label, kind, port, required)

    for port in job.workflow.inputs:
        name = port.name
        if isinstance(job, PipelineJob):
            setting = job.settings.get(name)
            kind: Kind = "text" if setting and setting.kind == "text" else "files"
            add("in", name, "", kind, required=not setting or setting.default is REQUIRED)
        elif port.depth == 0:
            add("in", name, "", "text", required=False)
            add("lines", name, ", or else files with one value a line", "files", required=False)
        elif port.depth == 1:
            add("in", name, ", as files with one item a line", "files", required=True)
        else:
            add("in", name, ", as a JSON file with this name as its key", "json", required=True)
    if len(job.workflow.inputs) > 1 and not isinstance(job, PipelineJob):
        add(
            "combine",
            "",
            "How to pair lists that stand for single values",
            "combine",
            required=False,
        )
    return list(fields.values())
