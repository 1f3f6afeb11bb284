"""Compares column mode with real BeanShell on random scripts. Run it from the checkout:

python -m tools.fuzz_columns --scripts 10000
"""

import argparse
import sys
import traceback
from collections import Counter

from tests.column.fuzzing import KINDS, trial
from tools import java17


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scripts", type=int, default=3000, help="how many, over all kinds")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--kind", choices=KINDS, action="append")
    options = parser.parse_args()
    java17.use_in_this_process()
    kinds = options.kind or list(KINDS)

    differences = 0
    for kind in kinds:
        counts: Counter[str] = Counter()
        for seed in range(options.seed, options.seed + options.scripts // len(kinds)):
            try:
                counts += trial(kind, seed)
            except Exception:
                differences += 1
                print(f"--kind {kind} --seed {seed}\n{traceback.format_exc(limit=-4)}", flush=True)
        print(kind, ", ".join(f"{count} {name}" for name, count in counts.items()), flush=True)
    print(f"{differences} differences")
    return min(differences, 1)


if __name__ == "__main__":
    sys.exit(main())
