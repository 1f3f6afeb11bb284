"""Times many features on awkward inputs, to find the slowest: python -m tools.benchmark.survey"""

import argparse
import gzip
import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tools.authoring import save, script, workflow, xpath
from tools.benchmark import inputs
from tools.benchmark.harness import SAMPLES, Bench, Words
from tools.measuring import PPL

_SPLIT = script('b = Arrays.asList(a.split(" "));', "a", "b:1")
_JOIN = script('b = ""; for (item : a) b += item + ",";', "a:1", "b")
_FLATTEN = script("b = new ArrayList(); for (list : a) b.addAll(list);", "a:2", "b:1")
_REVERSE = script("b = new StringBuilder(a).reverse().toString();", "a", "b")
_CHAINS = {
    "Python mode": [_REVERSE],
    "column mode, failing": [script("b = a.substring(100);", "a", "b")],
    "Python mode, failing": [script("b = new StringBuilder(a).substring(100);", "a", "b")],
    "split": [_SPLIT],
    "split, join": [_SPLIT, _JOIN],
    "split, flatten": [_SPLIT, _FLATTEN],
    "join of all": [_JOIN],
    "XPath": [script('b = "<a><b>" + a + "</b></a>";', "a", "b"), xpath("/a/b")],
}
_KEYED = "lines.split(lambda line: line[:3])"
_SKEWED = "lines.split(lambda line: line[:3] if len(line) > 110 else '')"
_PIPELINES = {
    "map": "lines.map(lambda line: line[::-1])",
    "word count by record": "lines.transform(lambda line: line.split()).count()",
    "mean": "lines.map(lambda line: (line[:3], len(line))).mean()",
    "count of distinct": "lines.count()",
    "sort": "lines.split(str.strip).sort()",
    "group": f"{_KEYED}.group()",
    "group, skewed": f"{_SKEWED}.summarize(lambda key, values: max(values))",
    "group, all distinct": "lines.split(str.strip).summarize(lambda key, values: max(values))",
    "join": f"{_KEYED}.join({_KEYED}.count())",
    "join, skewed": f"{_SKEWED}.join({_SKEWED}.count())",
    "dicts": "lines.map(lambda line: {'line': line, 'length': len(line)})",
    "failing": "lines.map(lambda line: line[100])",
    "workflow as a step": f"lines.workflow({str(SAMPLES / 'demonstration.t2flow')!r}, 'Input')",
}


def _chain(bench: Bench, name: str) -> Path:
    steps = {f"P{number}": step for number, step in enumerate(_CHAINS[name])}
    ports = [("xml_text", "nodelist") if name == "XPath" and n else "ab" for n in range(len(steps))]
    ends = [f"{step}.{port}" for step, pair in zip(steps, ports, strict=True) for port in pair]
    links = map(" -> ".join, zip(["lines", *ends[1::2]], [*ends[::2], "result"], strict=True))
    flow = workflow("chain", inputs="lines:1", links=list(links), **steps)
    return save(flow, bench.folder / "chain.t2flow")


def _write_tiny_files(text: Path, folder: Path) -> None:
    folder.mkdir()
    for number, line in enumerate(text.read_text().splitlines(keepends=True)):
        (folder / f"{number}.txt").write_text(line)


def _cases(bench: Bench) -> Iterator[tuple[str, int, Words]]:
    """Each name, how many lines it reads, and the words after `ppl run`."""
    folder, out = bench.folder, ("--out", bench.out)
    text = inputs.text(folder, many := bench.size(1_000_000))
    small = inputs.text(folder, few := bench.size(20_000))
    demonstration = SAMPLES / "demonstration.t2flow"

    def made(name: str, content: bytes) -> Path:
        return inputs.kept(folder / f"{many}-{name}", lambda path: path.write_bytes(content))

    data = text.read_bytes()
    huge = made("huge.txt", data.replace(b"\n", b" "))
    lines = {
        "lines": (many, text),
        "non-ASCII": (many, inputs.text(folder, many, 3, "abcdeéøßжд漢字😀")),
        "CRLF": (many, made("crlf.txt", data.replace(b"\n", b"\r\n"))),
        "gzip": (many, made("text.gz", gzip.compress(data, 1))),
        "one huge line": (many, huge),
        "tiny files": (few, inputs.kept(folder / f"{few}", partial(_write_tiny_files, small))),
    }
    for name, (count, source) in lines.items():
        yield f"input: {name}", count, [demonstration, f"--input-lines=Input={source}", *out]
        yield f"pipeline: {name}", count, [SAMPLES / "word_count.py", f"-idata={source}", *out]
    listed = made("inputs.json", json.dumps({"Input": data.decode().splitlines()}).encode())
    yield "input: JSON", many, [demonstration, "--inputs", listed, *out]
    yield "output: printed", many, [demonstration, f"--input-lines=Input={text}"]
    for format, count, source in [("parquet", many, text), ("taverna", few, small)]:
        words = [demonstration, f"--input-lines=Input={source}", "--format", format, *out]
        yield f"output: {format}", count, words
    yield "JVM mode", few, [demonstration, f"--input-lines=Input={small}", "--force-jvm", *out]
    for name in _CHAINS:
        yield name, many, [_chain(bench, name), f"--input-lines=lines={text}", *out]
    yield (
        "split of one huge line",
        many,
        [
            _chain(bench, "split"),
            f"--input-lines=lines={huge}",
            *out,
        ],
    )
    yield "nesting", many, [SAMPLES / "nesting.t2flow", f"--input-lines=Phrases={text}", *out]
    numbers = made("numbers.txt", "".join(f"{n * 7919}\n" for n in range(many)).encode())
    yield "loop", many, [SAMPLES / "loop.t2flow", f"--input-lines=Numbers={numbers}", *out]
    for name, expression in _PIPELINES.items():
        (path := folder / "survey.py").write_text(
            "from ppl.pipeline import Pipeline\npipeline = Pipeline()\n"
            f"lines = pipeline.load_text('data')\n{expression}.save('result')\n"
        )
        yield f"pipeline: {name}", many, [path, f"-idata={text}", "--keep-going", *out]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the cases whose names hold one of these")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "ppl-benchmark"))
    parser.add_argument("--scale", type=float, default=1, help="multiplies each input's size")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.folder.absolute(), options.scale, rounds=1)
    for name, count, words in _cases(bench):
        if not options.words or any(word in name for word in options.words):
            measured = bench.once([*PPL, "run", *words], statuses=(0, 1))
            print(f"| {name} | {count:,} | {measured} |", flush=True)


if __name__ == "__main__":
    main()
