"""What a run folder holds besides its outputs."""

WORK = ".work"
REPORT = "run.json"
FAILURES = "failures.jsonl"


def is_folder_name(port: str) -> bool:
    """Whether an output of this name can have its folder there."""
    return port not in ("", REPORT, FAILURES) and port[0] != "." and not {"/", "\0"} & set(port)
