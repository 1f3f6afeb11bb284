"""Spreadsheet import."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ppl.runtime.activities.base import Activity, Port
from ppl.runtime.activities.spreadsheet import (
    MAX_COLUMNS,
    SOURCE,
    Span,
    SpreadsheetImport,
    column_index,
)
from ppl.taverna.services.base import Service, Site
from ppl.taverna.services.ports import failure_without

MAX_EXCLUDES = 100


@dataclass(frozen=True)
class Spreadsheet(Service):
    """Its fields hold Taverna's own words. Raises ValueError for others."""

    rows: Span
    columns: Span
    # From a column's label to the name of its port, where the two differ.
    port_names: Mapping[str, str]
    ignore_blank_rows: bool
    empty_cell_policy: str
    empty_cell_value: str
    output_format: str
    delimiter: str

    kind = "spreadsheet"

    def __post_init__(self) -> None:
        if not 0 <= self.columns.start <= self.columns.end < MAX_COLUMNS:
            raise ValueError(f"no sheet has the columns {self.columns.start} to {self.columns.end}")
        if max(len(self.rows.excludes), len(self.columns.excludes)) > MAX_EXCLUDES:
            raise ValueError(f"it excludes more than {MAX_EXCLUDES} ranges")
        if self.empty_cell_policy not in ("EMPTY_STRING", "USER_DEFINED", "GENERATE_ERROR"):
            raise ValueError(f"{self.empty_cell_policy!r} is no policy for empty cells")
        if self.output_format not in ("PORT_PER_COLUMN", "SINGLE_PORT"):
            raise ValueError(f"{self.output_format!r} is no output format")

    def build(self, site: Site) -> Activity:
        if failure := failure_without(site, [SOURCE.name]):
            return failure
        activity = SpreadsheetImport(
            rows=self.rows,
            columns=self.columns,
            empty_cell={"EMPTY_STRING": "", "USER_DEFINED": self.empty_cell_value}.get(
                self.empty_cell_policy
            ),
            ignore_blank_rows=self.ignore_blank_rows,
        )
        if self.output_format == "SINGLE_PORT":
            return replace(activity, outputs=(Port("output"),), delimiter=self.delimiter[:1] or ",")
        labels = {name: label for label, name in self.port_names.items() if self._has(label)}
        used = {port.name: labels.get(port.name, port.name) for port in site.outputs}
        columns = {name: column_index(label) for name, label in used.items() if self._has(label)}
        outputs = tuple(Port(name, 1) for name in columns)
        return replace(activity, outputs=outputs, output_columns=tuple(columns.values()))

    def _has(self, label: str) -> bool:
        return bool(re.fullmatch("[A-Z]{1,3}", label)) and column_index(label) in self.columns
