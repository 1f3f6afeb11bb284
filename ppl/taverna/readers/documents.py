"""Turns a stranger's bytes into an XML tree, and says what is wrong when it cannot."""

import math
from typing import IO, Any, cast

from lxml import etree

from ppl.taverna import limits
from ppl.taverna.diagnostics import Diagnostic, Position, WorkflowError

type Element = etree._Element

# libxml2's code for it.
_NO_MEMORY = 2
_SAVE_AGAIN = "Restore the file, or save the workflow again from Taverna."


def unreadable(
    reason: str, position: Position | None = None, advice: str = _SAVE_AGAIN
) -> WorkflowError:
    return WorkflowError(
        Diagnostic("unreadable", "invalid", reason, advice, position=position or Position())
    )


def position_of(element: Element, entry: str) -> Position:
    return Position(cast(int, element.sourceline), entry)


def read_limited(file: IO[bytes], entry: str = "") -> bytes:
    content = file.read(limits.DOCUMENT_BYTES + 1)
    limits.enforce(
        len(content), limits.DOCUMENT_BYTES, "The document's size in bytes", Position(entry=entry)
    )
    return content


def markup_in(content: bytes) -> int:
    return content.count(b"<") + content.count(b"=")


def parse_xml(content: bytes, entry: str = "") -> Element:
    start = Position(entry=entry)
    limits.enforce(markup_in(content), limits.MARKUP, "The number of tags and attributes", start)
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        if error.code == _NO_MEMORY:  # type: ignore[attr-defined]
            raise MemoryError from None
        fault = error.msg.replace("\n", "")
        raise unreadable(
            f"It is not well-formed XML: {fault}.", Position(error.lineno, entry)
        ) from error
    declarations: Any = root.getroottree().docinfo.internalDTD
    if declarations is not None and (
        declarations.entities() or next(root.iter(etree.Entity), None) is not None
    ):
        raise unreadable(
            "It uses XML entities of its own, which Taverna never writes and ppl does not expand.",
            start,
            "Remove the DOCTYPE, and write out each entity's text.",
        )
    longest = max((len(uri) for _, (_, uri) in etree.iterwalk(root, ("start-ns",))), default=0)
    limits.enforce(longest, limits.URI_LENGTH, "A namespace's length", start)
    return root


def number[Number: (int, float)](
    kind: type[Number], value: object, what: str, position: Position
) -> Number:
    """`value`, text or a number from the file, as a `kind` that is not negative."""
    try:
        result = kind(str(value))
        if 0 <= result < math.inf:
            return result
    except ValueError:
        pass
    expected = "a whole number" if kind is int else "a number"
    raise unreadable(f"{what} must be {expected} from 0 up, not {value!r:.40}.", position)


def port_depth(value: object, position: Position) -> int:
    depth = number(int, value, "A port's depth", position)
    limits.enforce(depth, limits.PORT_DEPTH, "A port's depth", position)
    return depth
