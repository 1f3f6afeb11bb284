"""Large products finish on each engine, and the driver's memory does not follow their size."""

import hashlib
import sys

import pytest

from tests.engines.running import ENGINES, on_engines, start
from tests.semantics.scripts import PAIR
from tools.authoring import cross, dot, save, workflow

# The driver alone: no JVM and no worker is counted.
MEASURED = """
import atexit, re, runpy
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
runpy.run_module("ppl", run_name="__main__")
"""
LEEWAY_MB = 60


def pairs(product, lines):
    if product is dot:
        return ((n, n) for n in range(lines))
    return ((m, n) for m in range(lines) for n in range(lines))


def driver_mb(engine, product, lines, folder):
    folder.mkdir()
    step = PAIR.step.having(strategy=product("a", "b"))
    flow = workflow("w", "a:1 b:1", ["a -> P.a", "b -> P.b", "P.out -> out"], P=step)
    words = ["run", save(flow, folder / "w.t2flow"), "--engine", engine, "--workers", "2"]
    for port in "ab":
        with (folder / port).open("w") as file:
            file.writelines(f"item {n} of the list {port}\n" for n in range(lines))
        words.append(f"--input-lines={port}={port}")
    done = start(folder, sys.executable, "-c", MEASURED, *words, "--format=lines", "--out=out")
    assert done.returncode == 0, done.stderr
    expected, found = hashlib.sha256(), hashlib.sha256()
    for pair in pairs(product, lines):
        expected.update(b"item %d of the list aitem %d of the list b\n" % pair)
    for part in sorted((folder / "out" / "out").iterdir()):
        found.update(part.read_bytes())
        part.unlink()
    assert found.digest() == expected.digest()
    for port in "ab":
        (folder / port).unlink()
    return int(done.stdout) / 1024


@on_engines("local", *ENGINES)
@pytest.mark.parametrize(
    ("product", "lines", "fewer"), [(dot, 5_000_000, 1_000_000), (cross, 2000, 900)]
)
def test_five_times_the_rows_take_no_more_memory(engine, product, lines, fewer, tmp_path):
    small, large = (driver_mb(engine, product, n, tmp_path / str(n)) for n in (fewer, lines))
    print(f"{engine} {product.__name__}: the driver took {small:.0f} MB, and then {large:.0f} MB")
    assert large < small + LEEWAY_MB
