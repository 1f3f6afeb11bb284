"""org.apache.commons.codec.binary: the calls that every version treats alike."""

from ppl.runtime.java import codes
from ppl.runtime.java.table import define

define(
    "org.apache.commons.codec.binary.Base64",
    members={
        "static byte[] encodeBase64(byte[])": codes.encode_base64,
        "static byte[] decodeBase64(byte[])": codes.decode_base64_lines,
    },
)
