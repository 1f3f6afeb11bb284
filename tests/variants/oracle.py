"""What bcftools makes of a file."""

import subprocess


def bcftools(*words, given=None, binary=False):
    given = given.encode() if isinstance(given, str) else given
    done = subprocess.run(["bcftools", *map(str, words)], input=given, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout if binary else done.stdout.decode()


def query(text, *fields, options=()):
    table = bcftools("query", *options, "-f", "\t".join(fields) + "\n", given=text)
    return [line.split("\t") for line in table.split("\n")[:-1]]


def loci(text):
    return [locus for (locus,) in query(text, "%CHROM:%POS")]


def body(path):
    return bcftools("view", "-H", path).splitlines(keepends=True)


def genotypes_only(path):
    """The sites that have genotypes, without INFO: bcftools would believe its AC and AN."""
    rows = [line.split("\t") for line in bcftools("view", path).splitlines()]
    header = [row for row in rows if row[0].startswith("#")]
    header[1:1] = [
        ['##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">'],
        ['##FILTER=<ID=DUP,Description="Duplicate">'],
    ]
    sites = [row for row in rows if not row[0].startswith("#") and "GT" in "".join(row[8:9])]
    rows = header + [[*row[:7], ".", *row[8:]] for row in sites]
    return "".join("\t".join(row) + "\n" for row in rows)


def filled(text, *tags):
    return bcftools("+fill-tags", "--", "-t", ",".join(tags), given=text)


def call_rates(text):
    """F_MISSING would not do: bcftools 1.16 looks only at a genotype's first allele for it."""
    samples = len(bcftools("query", "-l", given=text).splitlines())
    rows = query(text, "%CHROM:%POS", '%N_PASS(GT="mis")') if samples else []
    return [(locus, (samples - int(missing)) / samples) for locus, missing in rows]


def quality_control(path):
    """What vcf_qc.py must give."""
    # Where ALT is missing, bcftools refuses to count a genotype that calls one.
    options = "-m", "2", "-c", "1", "-V", "indels", "-e", 'FILTER~"DUP"'
    return call_rates(bcftools("view", *options, given=genotypes_only(path)))
