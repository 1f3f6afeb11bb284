"""Writes the general category that Java 17 gives to every code point."""

from itertools import groupby
from pathlib import Path

from jpype import JClass, JInt

from ppl.runtime.java.regex import sets
from ppl.runtime.jvm import machine
from tools import java17

# Indexed by the result of Character.getType.
NAMES = (
    "Cn Lu Ll Lt Lm Lo Mn Me Mc Nd Nl No Zs Zl Zp Cc Cf -- Co Cs Pd Ps Pe Pc Po Sm Sc Sk So Pi Pf"
)


def main() -> None:
    java17.use_in_this_process()
    machine.class_loader(())
    category = JClass("java.lang.Character").getType
    names = NAMES.split()
    runs = groupby(range(0x110000), lambda code: category(JInt(code)))
    words = [f"{names[kind]}{next(codes):x}" for kind, codes in runs]
    lines = [" ".join(words[start : start + 12]) + "\n" for start in range(0, len(words), 12)]
    Path(sets.__file__).with_name("categories.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
