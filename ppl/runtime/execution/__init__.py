"""The stage runner: what happens inside one task, on any engine."""
