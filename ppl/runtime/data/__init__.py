"""Rows in memory and on storage."""
