"""org.apache.commons.codec.digest."""

from ppl.runtime.java import codes
from ppl.runtime.java.table import define

define(
    "org.apache.commons.codec.digest.DigestUtils",
    members={
        "static String md5Hex(String)": codes.md5_hex,
        "static String md5Hex(byte[])": codes.md5_hex,
    },
)
