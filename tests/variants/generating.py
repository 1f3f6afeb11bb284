"""Seeded VCF files with what is legal but odd, in every form that they can be stored in."""

import gzip
import random

from tests.reads.splitting import blocked
from tests.variants.oracle import bcftools

CONTIGS = ("2", "10", "X")
HEADER = """##fileformat=VCFv4.2
##contig=<ID=2>
##contig=<ID=10>
##contig=<ID=X>
##FILTER=<ID=DUP,Description="Duplicate">
##FILTER=<ID=DUPLEX,Description="Not a duplicate, é">
##FILTER=<ID=q10,Description="Low quality">
##INFO=<ID=DP,Number=1,Type=Integer,Description="Depth">
##INFO=<ID=DP4,Number=.,Type=Integer,Description="Depths">
##INFO=<ID=END,Number=1,Type=Integer,Description="End">
##INFO=<ID=MQ,Number=1,Type=Float,Description="Quality">
##INFO=<ID=W,Number=.,Type=Float,Description="Weights">
##INFO=<ID=DB,Number=0,Type=Flag,Description="Known">
##INFO=<ID=NOTE,Number=1,Type=String,Description="Note">
##INFO=<ID=TAGS,Number=.,Type=String,Description="Tags">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">
##FORMAT=<ID=GL,Number=.,Type=Float,Description="Likelihoods">
##FORMAT=<ID=FT,Number=1,Type=String,Description="Filter">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"""
REFS = ("A", "A", "C", "g", "N", "AT", "ATTG")
ALTS = ("G", "T", "T", "c", "AC", "GC", "ATT", "TGA", "*", "<DEL>", "<*>", "A[2:9[", "]X:5]A")
FORMATS = ("GT", "GT", "GT", "GT:DP", "GT:DP:GL", "GT:FT:GL:DP", "DP")


def header_for(names):
    return "\t".join([HEADER, "FORMAT", *names] if names else [HEADER]) + "\n"


def _cell(rng, keys, alleles, ploidies):
    def allele():
        return "." if rng.random() < 0.15 else str(rng.randrange(alleles) * (rng.random() < 0.5))

    values = {
        "GT": rng.choice("/|").join(allele() for _ in range(rng.choice(ploidies))),
        "DP": rng.choice([".", "0", "7", "300", "70000"]),
        "GL": rng.choice([".", "-0.5,-1.25,0", "2e-3", ".,1"]),
        "FT": rng.choice([".", "PASS", "1/1"]),
    }
    return ":".join(values[key] for key in keys[: rng.choice([1, 9, 9])])


def _info(rng, position):
    fields = [
        f"DP={rng.choice(['.', 5, -300, 100000])}",
        f"DP4={rng.choice(['.', '1,2,3,400', '7', '1,.'])}",
        f"END={position + 9}",
        f"MQ={rng.choice(['.', 60, 0.125, '1e-3'])}",
        f"W={rng.choice(['0.5,.', '2', ','.join(['1.5'] * 20)])}",
        "DB",
        f"NOTE={rng.choice(['é', 'DP=1', 'a,b', 'long' * rng.randrange(1, 80)])}",
        f"TAGS={rng.choice(['a', 'a,b,c'])}",
    ]
    return ";".join(rng.sample(fields, rng.randrange(5))) or "."


def _line(rng, contig, position, samples, ploidy):
    alts = list(dict.fromkeys(rng.choices(ALTS, k=rng.choice([0, 1, 1, 1, 1, 2, 3]))))
    if rng.random() < 0.04:
        alts = [f"<CN{copies}>" for copies in range(rng.choice([12, 140]))]
    quality = rng.choice([".", "50", "0.25", "1e+06"])
    filters = rng.choice([".", "PASS", "PASS", "PASS", "DUP", "q10;DUP", "DUPLEX"])
    name = rng.choice([".", "rs1", "rs22;é", "x" * 20])
    cells = [contig, str(position), name, rng.choice(REFS), ",".join(alts) or ".", quality, filters]
    cells.append(_info(rng, position))
    if samples:
        keys, ploidies = rng.choice(FORMATS), rng.choice([[2], [2], [2], [1], [1, 2], [1, ploidy]])
        cells += [keys, *(_cell(rng, keys.split(":"), len(alts) + 1, ploidies) for _ in samples)]
    return "\t".join(cells) + "\n"


def random_vcf(seed, sites, samples, ploidy=3):
    """The header, and the lines. No two have the same position."""
    rng, names = random.Random(seed), [f"S{n}" for n in range(samples)]
    places = [(CONTIGS[3 * n // sites], 10 * n + 1) for n in range(sites)]
    return header_for(names), [_line(rng, *place, names, ploidy) for place in places]


def raw_bcf(text):
    return gzip.decompress(bcftools("view", "--no-version", "-Ob", given=text, binary=True))


def _halves(compress, data):
    return compress(data[: len(data) // 2]) + compress(data[len(data) // 2 :])


FORMS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "unterminated": lambda text: text[:-1],
    "gzip": gzip.compress,
    "gzip members": lambda text: _halves(gzip.compress, text),
    "bgzf": lambda text: blocked(text, 97),
    "bgzf crlf": lambda text: blocked(text.replace(b"\n", b"\r\n"), 61),
    "bgzf files": lambda text: _halves(lambda half: blocked(half, 150), text),
    "bcf": lambda text: blocked(raw_bcf(text), 97),
    "bcf files": lambda text: _halves(lambda half: blocked(half, 150), raw_bcf(text)),
    "bcf uncompressed": raw_bcf,
}


def write(path, header, lines, form="plain"):
    path.write_bytes(FORMS[form]("".join([header, *lines]).encode()))
    return path
