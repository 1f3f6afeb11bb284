"""A reference genome in a FASTA file, and the indexes that are made for it."""

import tempfile
from pathlib import Path

from ppl.runtime.errors import RunError
from ppl.runtime.formats.reads import htslib
from ppl.runtime.formats.reads.htslib import pysam
from ppl.runtime.records.task import Side, resolved

type ReferenceSetting = str | Path | Side[str] | Side[str | None]


def path_of(reference: ReferenceSetting | None) -> Path | None:
    """htslib would fetch a URL. As an absolute path, it is never taken for one."""
    if (location := resolved(reference)) is None:
        return None
    if not (path := Path(location).absolute()).is_file():
        raise RunError(f"the reference {location} is not a file")
    return path


class IndexedFasta:
    """If the file has no index, one is made in a scratch folder, and never beside the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not Path(f"{path}.fai").exists():
            self._folder = tempfile.TemporaryDirectory(prefix="ppl-reference-")
            self.path = Path(self._folder.name, path.name)
            self.path.symlink_to(path)
        try:
            self.file = pysam.FastaFile(str(self.path))
        except htslib.REFUSALS:
            raise RunError(f"the reference {path} is not FASTA, plain or in BGZF") from None
