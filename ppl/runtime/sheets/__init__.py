"""Reads the first sheet of a spreadsheet as text, as Taverna's libraries give it."""

# None is an empty cell. A row may end before the sheet's last column.
type Row = list[str | None]
