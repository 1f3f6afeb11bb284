"""Commits a stage with side effects invocation by invocation.

Each result is appended to a file as soon as it is known. When a task runs again, because the engine
retried it or the user resumed, it takes those results instead of repeating the effects. Entries are
found by item, processor and inputs, so they stay valid however the rows are shared out later.

A resumed run forgets the items that failed, and so does them again from their first step. Steps
that run once are not part of an item, and only those of them that failed are repeated.
"""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from ppl.runtime.activities.base import ActivityError, Invoke
from ppl.runtime.data.indexes import Key
from ppl.runtime.storage import Appender
from ppl.runtime.values import Value, first_error, from_json, to_stored


@dataclass(frozen=True, order=True)
class JournalFile:
    round: int
    first: Key
    last: Key

    @property
    def name(self) -> str:
        first, last = (".".join(map(str, key)) for key in (self.first, self.last))
        return f"{self.round}_{first}_{last}.journal"

    @staticmethod
    def all_in(folder: Path) -> list[JournalFile]:
        def key(text: str) -> Key:
            return tuple(int(level) for level in text.split(".") if level)

        fields = (path.stem.split("_") for path in folder.glob("*.journal"))
        return sorted(JournalFile(int(n), key(first), key(last)) for n, first, last in fields)


def _entries(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as file:
        for line in file:
            # A line that a kill cut short belongs to an invocation that was still in flight.
            with suppress(ValueError):
                yield json.loads(line)


class Journal:
    def __init__(self, folder: Path, own: JournalFile, earlier: Iterable[JournalFile]) -> None:
        self._known: defaultdict[Key, dict[str, dict[str, Any]]] = defaultdict(dict)
        overlapping = (f for f in earlier if f.first <= own.last and own.first <= f.last)
        for _, files in groupby(overlapping, lambda file: file.round):
            self._forget(self._load(folder / file.name for file in files))
        path = folder / own.name
        self._file = Appender(path)
        if self._file.continues:
            self._load([path])
            self._file.add(b"\n")
        self._item: Key = ()
        self._calls: Counter[str] = Counter()

    def _load(self, paths: Iterable[Path]) -> list[dict[str, Any]]:
        """Returns the entries that failed."""
        failed = []
        for entry in (entry for path in paths for entry in _entries(path)):
            if "call" in entry:
                self._known[tuple(entry["item"])][entry["call"]] = entry
            if entry.get("failed"):
                failed.append(entry)
        return failed

    def _forget(self, failed: list[dict[str, Any]]) -> None:
        for entry in failed:
            if entry["item"]:
                self._known.pop(tuple(entry["item"]), None)
            else:
                self._known[()].pop(entry.get("call", ""), None)

    def _append(self, **entry: Any) -> None:
        self._file.add(json.dumps({"item": self._item, **entry}).encode() + b"\n")

    def begin(self, item: Key) -> None:
        self._known.pop(self._item or (-1,), None)
        self._item = item
        self._calls.clear()

    def mark_failed(self) -> None:
        self._append(failed=True)

    def wrap(self, name: str, invoke: Invoke, linked: Sequence[int]) -> Invoke:
        """`invoke`, unless its result is known. An error on a `linked` output counts as failure."""

        def journaled(*arguments: Value) -> Sequence[Value]:
            text = json.dumps([name, to_stored(list(arguments))])
            digest = hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
            # Loops and lists may repeat an invocation within one item.
            self._calls[digest] += 1
            call = f"{digest}-{self._calls[digest]}"
            match self._known[self._item].get(call):
                case {"outputs": outputs}:
                    return [from_json(value) for value in outputs]
                case {"failure": [reason, exit_code, stderr]}:
                    raise ActivityError(reason, exit_code=exit_code, stderr=stderr)
            try:
                results = invoke(*arguments)
            except ActivityError as error:
                failure = [str(error), error.exit_code, error.stderr]
                self._append(call=call, failure=failure, failed=True)
                raise
            failed = any(first_error(results[i]) for i in linked)
            self._append(call=call, outputs=to_stored(list(results)), failed=failed)
            return results

        return journaled

    def close(self) -> None:
        self._file.close()
