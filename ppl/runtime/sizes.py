"""How finely work is cut up. No size changes a result, and the tests shrink them to prove it."""

from dataclasses import dataclass

KIB = 1024
MIB = 1024 * KIB


@dataclass(frozen=True)
class Sizes:
    # A batch grows from `first_batch_rows` towards whichever of these it reaches first.
    batch_rows: int = 65_536
    batch_bytes: int = 4 * MIB
    first_batch_rows: int = 256
    task_bytes: int = 64 * MIB
    # The most of a file that a pipeline's loader reads as one split. None follows the file's size.
    split_bytes: int | None = None
    # What a task sorts in memory before it writes a run, and what a group's task merges at once.
    run_bytes: int = 64 * MIB
    # The least that is worth a task: of Python-mode rows, and of column-mode rows.
    task_rows: int = 16
    column_task_rows: int = 50_000
    # The most items in a task that touches the outside world. Progress is reported by task.
    task_items: int = 256
    # Below both of these, Python is quicker than starting a kernel.
    kernel_rows: int = 128
    kernel_bytes: int = 256 * KIB
    # Pure work on less than this is done by the driver, rather than by a job of a cluster's.
    light_bytes: int = MIB
    # A stored batch this small travels in its commit record instead of a file.
    inline_bytes: int = 4 * KIB
    # Smaller text is always counted first, so that it is shared out by lines and not by bytes.
    uncounted_bytes: int = 32 * MIB
