"""Renders a job as a package that runs without ppl."""

# Each target has a folder of templates and an engine of the same name.
TARGETS = ("spark", "mapreduce", "pig")
