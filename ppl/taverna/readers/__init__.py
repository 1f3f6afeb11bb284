"""Reads a workflow file into the model. Its content decides the format, never its name."""

from __future__ import annotations

from pathlib import Path

from ppl.taverna.model import Document
from ppl.taverna.readers import t2flow
from ppl.taverna.readers.documents import parse_xml, read_limited, unreadable


def read(path: Path) -> Document:
    """Raises WorkflowError, with the verdict "invalid", for what cannot be read."""
    try:
        with path.open("rb") as file:
            return Document(t2flow.read(parse_xml(read_limited(file))))
    except OSError as error:
        raise unreadable(f"The file cannot be read: {error.strerror}.") from error
