"""java.security."""

from ppl.runtime.java import codes
from ppl.runtime.java.codes import MessageDigest
from ppl.runtime.java.table import Member, define

define(
    "java.security.NoSuchAlgorithmException", codes.NoSuchAlgorithmException, extends="Exception"
)
define(
    "java.security.MessageDigest",
    MessageDigest,
    members={
        "static MessageDigest getInstance(String)": Member(
            MessageDigest, accepts=codes.accepts_digest
        ),
        "void update(byte[])": MessageDigest.update,
        "void update(byte[], int, int)": MessageDigest.update,
        "byte[] digest()": MessageDigest.digest,
        "byte[] digest(byte[])": MessageDigest.digest,
        "void reset()": MessageDigest.reset,
    },
)
