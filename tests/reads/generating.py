"""Seeded reads that are awkward to split."""

import gzip
import struct

from ppl.runtime.formats import bgzf
from tests.reads.oracle import samtools
from tests.reads.splitting import blocked

CONTIGS = {"chrB": 70_000, "chrA": 3000}
HEADER = "@HD\tVN:1.6\n" + "".join(f"@SQ\tSN:{n}\tLN:{size}\n" for n, size in CONTIGS.items())
# A whole BAM record: an unmapped read named "decoy", without bases.
_DECOY = struct.pack("<IiiBBHHHIiii", 38, -1, -1, 6, 0, 4680, 0, 4, 0, -1, -1, 0) + b"decoy\0"
DECOY_TAG = "XB:B:C," + ",".join(map(str, 5 * _DECOY))

PACKINGS = {
    "plain": lambda data, cut: data,
    "gzip members": lambda data, cut: gzip.compress(data[:cut]) + gzip.compress(data[cut:]),
    "bgzf": lambda data, cut: blocked(data, cut),
    "bgzf files": lambda data, cut: blocked(data[:cut], 50) + bgzf.END + blocked(data[cut:], 90),
    "bgzf, gzip": lambda data, cut: blocked(data[:cut], 50) + gzip.compress(data[cut:]),
}


def _length(random):
    return random.choice([0, 1, 2, *random.choices(range(3, 40), k=6), 700])


def _qualities(random, length):
    """Many start as a title or a '+' line does. A lone "*" would stand for none."""
    return "".join(random.choices("@@++!5I~", k=length))


def fastq_records(random, count):
    """Each as name, comment, bases and qualities."""
    lengths = [_length(random) for _ in range(count)]
    return [
        (
            f"r{number}",
            random.choice([None, "1:N:0:ACGT", "@odd +comment"]),
            "".join(random.choices("ACGTN", k=length)),
            _qualities(random, length),
        )
        for number, length in enumerate(lengths)
    ]


def fastq_text(records, ending="\n", width=10**6):
    def wrapped(text):
        return [text[at : at + width] for at in range(0, len(text) or 1, width)]

    lines = []
    for name, comment, bases, qualities in records:
        lines += [f"@{name} {comment}" if comment else f"@{name}", *wrapped(bases)]
        lines += ["+" + name * (len(bases) % 2), *wrapped(qualities)]
    return "".join(line + ending for line in lines).encode()


def _cigar(random, length):
    if length < 8:
        return f"{length or 9}M"
    rest = length - 6
    shapes = "{}M", "2S4={}X", "3H2M4I{}M", "6M3D{}M", "3M2D3I{}M", "6M150N{}M", "{}M2I4S"
    shape = random.choice(shapes)
    return shape.format(length if shape == "{}M" else rest)


def sam_lines(random, count, *, decoys=True, span=2000):
    lines = []
    for number in range(count):
        length = _length(random)
        bases = "".join(random.choices("ACGTN", [5, 5, 5, 5, 1], k=length)) or "*"
        qualities = _qualities(random, length) if length and random.random() < 0.85 else "*"
        flag = random.choice([0, 0, 0, 16, 16, 256, 512, 1024, 2048, 4])
        contig = random.choice(list(CONTIGS))
        # On chrB the reads lie around position 65,536, where base counts start a new window.
        position = random.randint(1, span) + (65_536 - span // 2) * (contig == "chrB")
        place = [contig, position, random.choice([0, 20, 60, 255]), _cigar(random, length)]
        if flag == 4:
            place = [*random.choice([place[:2], ["*", 0]]), 0, "*"]
        tags = [DECOY_TAG] * (decoys and random.random() < 0.4)
        fields = f"r{number}", flag, *place, "*", 0, 0, bases, qualities, *tags
        lines.append("\t".join(map(str, fields)))
    return lines


def sam_text(lines, header=HEADER):
    return (header + "".join(line + "\n" for line in lines)).encode()


def as_bam(text):
    return samtools("view", "--no-PG", "-b", "-", input=text)


def as_cram(text, *options):
    settings = ",".join(["cram", *(options or ["no_ref"])])
    return samtools("view", "--no-PG", "-O", settings, "-", input=text)
