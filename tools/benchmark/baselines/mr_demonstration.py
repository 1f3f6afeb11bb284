# This import also gives mrjob the modules that Python no longer has.
from ppl.runtime.engines.mr_stage import MRJob

# isort: split
from mrjob.protocol import BytesValueProtocol


class Demonstration(MRJob):
    INPUT_PROTOCOL = OUTPUT_PROTOCOL = BytesValueProtocol

    def mapper(self, _, line):
        yield None, line.split(b" ", 1)[0] + b"bench"


if __name__ == "__main__":
    Demonstration.run()
