"""Writes sample_workflows/reads: a made-up genome, and paired reads of an individual of it.

python -m tools.make_read_sample
"""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from random import Random

FOLDER = Path(__file__).resolve().parents[1] / "sample_workflows" / "reads"
CONTIGS = {"chr1": 1200, "chr2": 800}
# Where the individual differs from the reference, counted from 1, and in how many of its copies.
VARIANTS = {("chr1", 350): 2, ("chr1", 610): 1, ("chr1", 842): 1, ("chr2", 420): 2}
_COMPLEMENT, _TRANSITION = str.maketrans("ACGT", "TGCA"), str.maketrans("ACGT", "GTAC")
_BASES_PER_PAIR = 6


def _copy(contig: str, reference: str, number: int) -> str:
    return "".join(
        base.translate(_TRANSITION) if VARIANTS.get((contig, position), 0) > number else base
        for position, base in enumerate(reference, 1)
    )


def _sequenced(random: Random, fragment: str) -> str:
    """The last three lines of a record. Some reads are trimmed, and a few are poor throughout."""
    length = 75 if random.random() < 0.8 else random.randint(30, 74)
    best = 40 if random.random() < 0.96 else 20
    scores = [max(best - place // 8 - random.randint(0, 6), 2) for place in range(length)]
    bases = (
        random.choice("ACGT") if random.random() < 10 ** (-score / 10) else base
        for base, score in zip(fragment, scores, strict=False)
    )
    return f"{''.join(bases)}\n+\n{''.join(chr(score + 33) for score in scores)}\n"


def _fragments(random: Random, genome: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each as both of its strands."""
    for contig, reference in genome.items():
        copies = [_copy(contig, reference, number) for number in range(2)]
        for number in range(len(reference) // _BASES_PER_PAIR):
            size = random.randint(180, 260)
            start = random.randrange(len(reference) - size)
            forward = copies[number % 2][start : start + size]
            reverse = forward.translate(_COMPLEMENT)[::-1]
            yield (forward, reverse) if random.random() < 0.5 else (reverse, forward)


def main() -> None:
    random = Random(0)
    genome = {name: "".join(random.choices("ACGT", k=size)) for name, size in CONTIGS.items()}
    FOLDER.mkdir(exist_ok=True)
    entries = (f">{name}\n{textwrap.fill(bases, 60)}\n" for name, bases in genome.items())
    (FOLDER / "reference.fa").write_text("".join(entries))
    fragments = list(_fragments(random, genome))
    random.shuffle(fragments)
    for mate in 1, 2:
        records = (
            f"@read{number} {mate}:N:0:1\n{_sequenced(random, strands[mate - 1])}"
            for number, strands in enumerate(fragments)
        )
        (FOLDER / f"reads_{mate}.fastq").write_text("".join(records))


if __name__ == "__main__":
    main()
