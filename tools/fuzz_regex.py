"""Compares translated regular expressions with java.util.regex. Run it from the repository's root:

python -m tools.fuzz_regex --patterns 100000
"""

import argparse
import sys

from tests.regex.differential import fuzz


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patterns", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    found, counts = fuzz(range(options.first_seed, options.first_seed + options.patterns))
    print(*sorted(found, key=len)[:30], sep="\n")
    print(*(f"{count} {name}" for name, count in counts.items()), sep=", ")
    print(len(found), "differences")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
