"""Workflow outputs as files: one row for each leaf, error or empty list."""
