"""Reads a workflow file into the model. Its content decides the format, never its name."""

from pathlib import Path

from ppl.taverna.model import Document
from ppl.taverna.readers import archives
from ppl.taverna.readers.archives import is_unpacked_bundle
from ppl.taverna.readers.documents import parse_xml, read_limited, unreadable
from ppl.taverna.readers.t2flow import T2flow
lazy from ppl.taverna.readers.bundle.workflows import Bundle

__all__ = ["is_unpacked_bundle", "read"]


def read(path: Path) -> Document:
    """Raises WorkflowError, with the verdict "invalid", for what cannot be read."""
    try:
        if path.is_dir():
            return _read_bundle(archives.Folder(path))
        with path.open("rb") as file:
            content = read_limited(file)
        if content.startswith(archives.ZIP_SIGNATURE):
            content = archives.unwrapped(content)
        if content.startswith(archives.ZIP_SIGNATURE):
            return _read_bundle(archives.Zip(content))
        return Document(T2flow(parse_xml(content)).main())
    except OSError as error:
        raise unreadable(
            f"It cannot be opened: {error.strerror}.", advice="Check its path and its permissions."
        ) from error


def _read_bundle(archive: archives.Archive) -> Document:
    return Bundle(archive).document()
