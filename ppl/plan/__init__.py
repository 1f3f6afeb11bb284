"""The plan: a DAG of operations, the passes that improve it, and its division into stages."""
