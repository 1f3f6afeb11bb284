import sys

sys.stdout.buffer.writelines(
    line.rstrip(b"\n").split(b" ", 1)[0] + b"bench\n" for line in sys.stdin.buffer
)
