from mrjob.job import MRJob
from mrjob.protocol import BytesValueProtocol


class Demonstration(MRJob):
    INPUT_PROTOCOL = OUTPUT_PROTOCOL = BytesValueProtocol

    def mapper(self, _, line):
        yield None, line.split(b" ", 1)[0] + b"bench"


if __name__ == "__main__":
    Demonstration.run()
