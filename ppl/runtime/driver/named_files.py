"""Files that a workflow is given by name and reads itself, such as a list of the files to migrate.

They are inputs as much as those of --input-lines: a resumed run takes the first run's word for what
they held, so it must refuse if they have changed.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ppl.runtime.activities.base import Effect
from ppl.runtime.driver.binding import Bound
from ppl.runtime.job import Job, Stage
from ppl.runtime.operations import Literal, Load, Transform, column_of
from ppl.runtime.steps import activities_in, effects_of


def _names(job: Job, bound: Sequence[Bound]) -> Iterator[object]:
    """What the steps that only read are given, up to the first step that could write a file."""
    given = {item.port.name: item.content for item in bound}
    columns = {stage.into: given[stage.port] for stage in job.stages if isinstance(stage, Load)}
    stages = (stage for stage in job.stages if isinstance(stage, Stage))
    for operation in (operation for stage in stages for operation in stage.operations):
        effects = effects_of(activities_in([operation]))
        if effects & (Effect.WRITES | Effect.PROCESS):
            return
        if Effect.READS in effects and isinstance(operation, Transform):
            for source in operation.inputs.values():
                if isinstance(source, Literal):
                    yield source.value
                elif column := column_of(source):
                    yield columns.get(column)


def digest_of_named_files(job: Job, bound: Sequence[Bound]) -> str:
    digests = []
    for name in _names(job, bound):
        if isinstance(name, str):
            with suppress(OSError, ValueError):
                if (path := Path(name.removeprefix("file://"))).is_file():
                    with path.open("rb") as file:
                        digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:16])
    return "".join(digests)
