"""Lays out the committed outputs, the failure table and the recording as users get them."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ppl.runtime.data.indexes import Key, gaps_between
from ppl.runtime.driver.ledger import Ledger
from ppl.runtime.execution.commits import Saved
from ppl.runtime.operations import Save
from ppl.runtime.outputs.reading import write_taverna_layout
from ppl.runtime.outputs.rows import empty_lists
from ppl.runtime.outputs.writers import WRITERS
from ppl.runtime.storage import move, remove


def name_parts(parts: Sequence[Path], folder: Path, suffix: str) -> list[Path]:
    digits = max(5, len(str(len(parts))))
    return [move(part, folder / f"part-{n:0{digits}}{suffix}") for n, part in enumerate(parts)]


class _Port:
    def __init__(self, name: str, format: str, work_folder: Path, folder: Path) -> None:
        self._name, self._writer = name, WRITERS[format]
        self._work_folder, self._folder = work_folder, folder
        self._extras = (folder / f"extra-{number}" for number in itertools.count())

    def _part_of_empty_lists(self, keys: Iterable[Key], prefix: Key) -> Iterator[Path]:
        path = next(self._extras)
        writer = self._writer(path, self._name)
        for rows in empty_lists(keys, prefix):
            writer.write(rows)
        if writer.close():
            yield path

    def _parts(self, save: Save, saved: Sequence[Saved]) -> Iterator[Path]:
        """No task can know of the empty lists before its first row, so they are added here."""
        previous = None
        for piece in saved:
            if piece.file and piece.first is not None:
                if piece.first and self._writer.shows_gaps:
                    yield from self._part_of_empty_lists(
                        gaps_between(previous, piece.first), save.prefix
                    )
                yield self._work_folder / piece.file
                previous = piece.last
        if previous is None:
            yield from self._part_of_empty_lists([()], save.prefix)

    def gather(self, saves: Sequence[tuple[Save, Sequence[Saved]]]) -> list[Path]:
        self._folder.mkdir()
        parts = [part for save, saved in saves for part in self._parts(save, saved)]
        return name_parts(parts, self._folder, self._writer.suffix)


def stage_outputs(
    ledger: Ledger, ports: Iterable[str], format: str, staged: Path
) -> dict[str, dict[str, int]]:
    """Puts each port's parts in a folder of `staged`. Returns what each holds."""
    summary = {}
    for name in ports:
        saves = sorted((s for s in ledger.saves if s[0].port == name), key=lambda s: s[0].prefix)
        folder = staged / (f".{name}.parts" if format == "taverna" else name)
        parts = _Port(name, format, ledger.work_folder, folder).gather(saves)
        if format == "taverna":
            write_taverna_layout(parts, staged / name)
            remove(folder)
        pieces = [piece for _, saved in saves for piece in saved]
        summary[name] = {
            "values": sum(piece.values for piece in pieces),
            "errors": sum(piece.errors for piece in pieces),
        }
    return summary


def write_failures(ledger: Ledger, path: Path) -> None:
    if next(ledger.failures(), None):
        with path.open("w") as table:
            table.writelines(ledger.failures())


def write_recording(ledger: Ledger, processors: Iterable[str], path: Path) -> list[str]:
    """Returns the processors that gave different results for equal inputs. The last is kept."""
    entries: dict[str, dict[str, dict[str, Any]]] = {processor: {} for processor in processors}
    varying = set()
    for recording in ledger.recordings:
        with recording.open() as lines:
            for entry in map(json.loads, lines):
                processor = entry.pop("processor")
                key = json.dumps(entry["inputs"], sort_keys=True)
                if entries[processor].setdefault(key, entry) != entry:
                    entries[processor][key] = entry
                    varying.add(processor)
    replay = {processor: list(known.values()) for processor, known in entries.items()}
    path.write_text(json.dumps(replay, indent=1) + "\n")
    return sorted(varying)
