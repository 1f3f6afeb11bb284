"""Stands for an activity that is known to fail every invocation."""

from dataclasses import dataclass
from typing import NoReturn

from ppl.runtime.activities.base import Activity, ActivityError, Invoke, Workspace


@dataclass(frozen=True, kw_only=True)
class Failing(Activity):
    reason: str

    def open(self, workspace: Workspace) -> Invoke:
        def invoke() -> NoReturn:
            raise ActivityError(self.reason)

        return invoke
