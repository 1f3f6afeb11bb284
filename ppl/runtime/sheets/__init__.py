"""Reads the first sheet of a spreadsheet as text, as Taverna's libraries give it."""

from typing import TypeAlias

# None is an empty cell. A row may end before the sheet's last column.
Row: TypeAlias = list[str | None]
