"""Delimited text: CSV, TSV and what spreadsheet programs save under those names."""
