"""Damages workflow files at random, and fails if checking one ends in anything but a diagnostic.

python -m tools.fuzz_readers [--thorough] ROUNDS FILE...
"""

import argparse
import copy
import io
import json
import random
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

from lxml import etree

import ppl
from ppl.checking.formats import junit, sarif
from ppl.checking.verdict import Verdict
from ppl.explaining import dot, html, text
from ppl.explaining.subject import Subject

_TEXTS = ("", " ", "-1", "1e999", "nan", "9" * 30, "../..", "%00", "//[", "{", "<a>", "é ́", "true")
_JSON_VALUES: tuple[Any, ...] = (
    None,
    True,
    -1,
    1e308,
    "",
    "\ud800",
    [],
    [[]],
    [{}],
    {},
    {"": {}},
    *_TEXTS,
)


def mutant(content: bytes, chance: random.Random) -> bytes:
    if not content or chance.random() < 0.15:
        return _with_bytes_changed(content, chance)
    if content.startswith(b"PK"):
        return _with_entry_changed(content, chance)
    if content.startswith(b"{"):
        return json.dumps(_with_value_changed(json.loads(content), chance)).encode()
    try:
        root = etree.fromstring(content)
    except etree.XMLSyntaxError:
        return _with_bytes_changed(content, chance)
    for _ in range(chance.randint(1, 3)):
        _change_element(list(root.iter("*")), chance)
    return etree.tostring(root)


def _with_bytes_changed(content: bytes, chance: random.Random) -> bytes:
    # Half of the changes fall near the end, where a zip keeps its directory.
    start = chance.randint(chance.choice((0, max(0, len(content) - 500))), len(content))
    length = chance.choice((1, 2, 4, 100))
    return (
        content[:start] + chance.randbytes(chance.choice((0, length))) + content[start + length :]
    )


def _with_entry_changed(content: bytes, chance: random.Random) -> bytes:
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        suffix = chance.choice((".rdf", ".rdf", ".json", ""))
        chosen = chance.choice([n for n in old.namelist() if n.endswith(suffix)] or old.namelist())
        for name in old.namelist():
            if name != chosen:
                new.writestr(name, old.read(name))
            elif chance.random() < 0.95:
                new.writestr(name, mutant(old.read(name), chance))
    return result.getvalue()


def _with_value_changed(value: Any, chance: random.Random) -> Any:
    if not value or not isinstance(value, dict | list) or chance.random() < 0.2:
        return chance.choice(_JSON_VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = _with_value_changed(value[key], chance)
    return value


def _change_element(elements: list[Any], chance: random.Random) -> None:
    element, other = chance.choice(elements), chance.choice(elements)
    value = chance.choice((*_TEXTS, other.text, *other.attrib.values())) or ""
    match chance.randrange(7):
        case 0 if element.getparent() is not None:
            element.getparent().remove(element)
        case 1:
            element.append(copy.deepcopy(other))
        case 2:
            element.tag = other.tag
        case 3 if element.attrib:
            element.set(chance.choice(element.keys()), value)
        case 4:
            element.attrib.clear()
            element.attrib.update(other.attrib)
        case 5 if element.text and element.text.startswith("<"):
            element.text = (
                mutant(element.text.encode(), chance)
                .decode("ascii", "ignore")
                .translate(dict.fromkeys(range(32)))
            )
        case _:
            element.text = value


def outcome(path: Path, *, thorough: bool = False) -> str:
    """The code of the first error, or "translatable". `thorough` adds a package and a page."""
    report = ppl.check(path)
    for render in (sarif.render, junit.render):
        render([Verdict.of(report)], True)
    if report.scope:
        subject = Subject.of_workflow(report, None)
        for module in (text, html if thorough else dot):
            module.render(subject)
    if report.errors:
        return report.errors[0].code
    if thorough:
        with tempfile.TemporaryDirectory() as folder:
            for module_file in ppl.translate(path, folder).glob("*.py"):
                compile(module_file.read_bytes(), module_file, "exec")
    return report.status


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rounds", type=int)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--thorough", action="store_true", help="also make packages and pages")
    arguments = parser.parse_args()
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mutant")
        for file in arguments.files:
            for seed in range(arguments.rounds):
                path.write_bytes(mutant(file.read_bytes(), random.Random(seed)))
                try:
                    outcomes[outcome(path, thorough=arguments.thorough)] += 1
                except Exception as error:
                    error.add_note(f"in mutant {seed} of {file}")
                    raise
    print(dict(outcomes))


if __name__ == "__main__":
    main()
