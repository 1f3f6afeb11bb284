"""Commits a stage with side effects invocation by invocation.

Each result is appended to a file as soon as it is known. When a task runs again, because the engine
retried it or the user resumed, it takes those results instead of repeating the effects. Entries are
found by item, processor and inputs, so they stay valid however the rows are shared out later.

A resumed run forgets the items that failed, and so does them again from their first step. Steps
that run once are not part of an item, and only those of them that failed are repeated.

When a failed sublist is mended, the items behind it in a flattened list move. They are recognised
by their content, and keep the name under which they were first journaled.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from ppl.runtime.activities.base import ActivityError, Invoke
from ppl.runtime.data.indexes import Key
from ppl.runtime.storage import Appender
from ppl.runtime.values import Value, first_error, from_json, to_stored

# An item may move further than its list has grown, if other sublists were mended to nothing.
_EXTRA_REACH = 256


def digest(values: tuple[Value, ...]) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=16).hexdigest()


class Item(NamedTuple):
    key: Key
    # A digest of its values.
    content: str


@dataclass(frozen=True, order=True)
class JournalFile:
    round: int
    first: Key
    last: Key
    # How many items the whole stage had.
    total: int = 0

    @property
    def name(self) -> str:
        first, last = (".".join(map(str, key)) for key in (self.first, self.last))
        return f"{self.round}_{first}_{last}_{self.total}.journal"

    @staticmethod
    def all_in(folder: Path) -> list[JournalFile]:
        def key(text: str) -> Key:
            return tuple(int(level) for level in text.split(".") if level)

        fields = (path.stem.split("_") for path in folder.glob("*.journal"))
        return sorted(JournalFile(int(n), key(a), key(b), int(total)) for n, a, b, total in fields)

    def may_hold_items_of(self, other: JournalFile) -> bool:
        if self.total == other.total:
            return self.first <= other.last and other.first <= self.last
        reach = abs(self.total - other.total) + _EXTRA_REACH
        return self.first[0] - reach <= other.last[0] and other.first[0] <= self.last[0] + reach


def _entries(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as file:
        for line in file:
            # A line that a kill cut short belongs to an invocation that was still in flight.
            with suppress(ValueError):
                yield json.loads(line)


def _item_of(entry: Mapping[str, Any]) -> Item:
    return Item(tuple(entry["item"]), entry["content"])


class Journal:
    def __init__(self, folder: Path, own: JournalFile, earlier: Iterable[JournalFile]) -> None:
        self._known: defaultdict[Item, dict[str, dict[str, Any]]] = defaultdict(dict)
        # By content: the items that may have moved, in order.
        self._moved: defaultdict[str, dict[Item, None]] = defaultdict(dict)
        relevant = (file for file in earlier if file.may_hold_items_of(own))
        for _, group in groupby(relevant, lambda file: file.round):
            files = list(group)
            moved = files[0].total != own.total
            self._forget(self._load((folder / file.name for file in files), moved=moved))
        path = folder / own.name
        self._file = Appender(path)
        if self._file.continues:
            self._load([path], moved=False)
            self._file.add(b"\n")
        self._batch: dict[Key, Item] = {}
        self._item = Item((), "")
        self._calls: dict[tuple[Item, str], int] = {}

    def _load(self, paths: Iterable[Path], *, moved: bool) -> list[dict[str, Any]]:
        """Returns the entries that failed."""
        failed = []
        for entry in (entry for path in paths for entry in _entries(path)):
            item = _item_of(entry)
            if "call" in entry:
                self._known[item][entry["call"]] = entry
            if moved and item.content:
                self._moved[item.content][item] = None
            if entry.get("failed"):
                failed.append(entry)
        return failed

    def _forget(self, failed: list[dict[str, Any]]) -> None:
        for entry in failed:
            if entry["item"]:
                self._known.pop(_item_of(entry), None)
            else:
                self._known[_item_of(entry)].pop(entry.get("call", ""), None)

    def _append(self, item: Item, **entry: Any) -> None:
        line = json.dumps({"item": item.key, "content": item.content, **entry})
        self._file.add(f"{line}\n".encode())

    def _recognise(self, item: Item) -> Item:
        """Equal items cannot be told apart, so only one without a twin is known to have moved."""
        alike = self._moved.pop(item.content, {})
        return next(iter(alike)) if len(alike) == 1 and item not in self._known else item

    def begin(self, key: Key) -> None:
        self.begin_batch([Item(key, "")])

    def begin_batch(self, items: Sequence[Item]) -> None:
        for done in self._batch.values():
            self._known.pop(done, None)
        self._batch = {item.key: self._recognise(item) for item in items}
        self._item = self._batch[items[0].key]
        self._calls.clear()

    def turn_to(self, index: Key) -> None:
        """The next invocations are for the item of the batch that this index starts with."""
        if len(self._batch) > 1:
            self._item = self._batch[index[: len(self._item.key)]]

    def mark_failed(self, key: Key) -> None:
        self._append(self._batch[key], failed=True)

    def wrap(self, name: str, invoke: Invoke, linked: Sequence[int]) -> Invoke:
        """`invoke`, unless its result is known. An error on a `linked` output counts as failure."""

        def journaled(*arguments: Value) -> Sequence[Value]:
            item, inputs = self._item, digest((name, *arguments))
            # Loops and lists may repeat an invocation within one item.
            self._calls[item, inputs] = number = self._calls.get((item, inputs), 0) + 1
            call = f"{inputs}-{number}"
            match self._known[item].get(call):
                case None:
                    pass
                case {"outputs": outputs}:
                    return [from_json(value) for value in outputs]
                case {"failure": [reason, exit_code, stderr]}:
                    raise ActivityError(reason, exit_code=exit_code, stderr=stderr)
            try:
                results = invoke(*arguments)
            except ActivityError as error:
                failure = [str(error), error.exit_code, error.stderr]
                self._append(item, call=call, failure=failure, failed=True)
                raise
            failed = any(first_error(results[i]) for i in linked)
            self._append(item, call=call, outputs=to_stored(list(results)), failed=failed)
            return results

        return journaled

    def close(self) -> None:
        self._file.close()
