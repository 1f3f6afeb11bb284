"""Compares compiled scripts, and the parser, with real BeanShell. Run it from the checkout:

python -m tools.fuzz_scripts --cases 100000

A case is one random script with one row of inputs.
"""

import argparse
import sys
import traceback
from collections import Counter
from itertools import count

from tests.beanshell.differential import differences_for_seed
from tests.beanshell.mutation import syntax_difference
from tools import java17

ROWS = 8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=10_000, help="how many compiled cases")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    java17.use_in_this_process()

    counts: Counter[str] = Counter()
    for seed in count(options.seed):
        if counts["python"] >= options.cases:
            break
        counts["scripts"] += 1
        try:
            found = next(differences_for_seed(seed, counts, ROWS), None)
            for damage in range(seed * ROWS, (seed + 1) * ROWS):
                found = found or syntax_difference(damage)
        except Exception:
            found = traceback.format_exc(limit=-4)
        if found:
            counts["differences"] += 1
            print(f"--seed {seed}\n{found}\n", flush=True)
    print(
        f"{counts['scripts']} scripts: {counts['python']} cases in Python mode, of which "
        f"{counts['failing']} fail in BeanShell too, {counts['column']} are in column mode too and "
        f"{counts['refused']} refused at run time; {counts['declined']} declined; "
        f"{counts['scripts'] * ROWS} damaged scripts parsed; "
        f"{counts['differences']} differences"
    )
    return min(counts["differences"], 1)


if __name__ == "__main__":
    sys.exit(main())
