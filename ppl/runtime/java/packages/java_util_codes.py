"""Base64 and UUID in java.util."""

import uuid

from ppl.runtime.activities.base import Effect
from ppl.runtime.java import codes
from ppl.runtime.java.table import Member, define

define(
    "java.util.UUID",
    uuid.UUID,
    extends="Comparable",
    members={
        "static UUID randomUUID()": Member(codes.random_uuid, Effect.READS),
    },
)
define(
    "java.util.Base64",
    members={
        "static Base64$Encoder getEncoder()": codes.Encoder,
        "static Base64$Decoder getDecoder()": codes.Decoder,
    },
)
define(
    "java.util.Base64$Encoder",
    codes.Encoder,
    members={
        "byte[] encode(byte[])": codes.Encoder.encode,
        "String encodeToString(byte[])": "{0}.encode({1}).decode()",
    },
)
define(
    "java.util.Base64$Decoder",
    codes.Decoder,
    members={
        "byte[] decode(byte[])": codes.Decoder.decode,
        "byte[] decode(String)": codes.Decoder.decode,
    },
)
