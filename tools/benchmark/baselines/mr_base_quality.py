# This import also gives mrjob the modules that Python no longer has.
from ppl.runtime.engines.mr_stage import MRJob


class BaseQuality(MRJob):
    """One record for each base of SAM text, with a combiner."""

    def mapper(self, _, line):
        if line[0] != "@" and (text := line.split("\t", 11)[10]) != "*":
            for position, code in enumerate(text.encode()):
                yield position, (code - 33, 1)

    def combiner(self, position, totals):
        yield position, [sum(column) for column in zip(*totals, strict=True)]

    def reducer(self, position, totals):
        _, (quality, count) = next(self.combiner(position, totals))
        yield position, quality / count


if __name__ == "__main__":
    BaseQuality.run()
