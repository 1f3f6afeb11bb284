"""`ppl check` for continuous integration: many files, accepted warnings and report formats."""
