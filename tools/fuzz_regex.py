"""Compares translated regular expressions with java.util.regex. Run it from the checkout:

python -m tools.fuzz_regex --patterns 100000
"""

import argparse
import sys

from tests.regex.differential import fuzz
from tools import java17


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--patterns", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    java17.use_in_this_process()
    found, counts = fuzz(range(options.seed, options.seed + options.patterns))
    print(*sorted(found, key=len)[:30], sep="\n")
    print(*(f"{count} {name}" for name, count in counts.items()), sep=", ")
    print(len(found), "differences")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
