import random

import pytest

from ppl.runtime.java import charsets
from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.utf16 import from_units
from tests.jvm.oracle import run

AWKWARD = b"\0a\x80\x90\xa0\xbf\xc0\xc3\xd8\xdc\xe0\xed\xed\xf0\xf4\xfe\xff"
SCRIPT = """out = new ArrayList();
    out.add("" + java.nio.charset.Charset.forName(name));
    for (text : texts) out.add(text.getBytes(name));
    for (data : blocks) out.add(new String(data, name));"""


@pytest.mark.parametrize("name", charsets.KNOWN)
def test_coding_is_javas(name):
    rng = random.Random(name)
    texts = ["", "aé€Жł\ud83d\ude00\ud83dx\ude00\ude00\ufffd", "".join(map(chr, range(0x2600)))]
    blocks = [bytes(range(256)), b"\xff\xfea\0", b"\xfe\xff\0a"]
    blocks += [bytes(rng.choices(AWKWARD, k=rng.randint(0, 7))) for _ in range(150)]
    ours = [
        str(charsets.named(name.lower())),
        *(charsets.encode(text, name) for text in texts),
        *(from_units(charsets.decode(data, name)) for data in blocks),
    ]
    assert ours == run(SCRIPT, 1, name=name, texts=texts, blocks=blocks)


def test_other_charsets_are_left_to_java():
    assert not charsets.accepts("Shift_JIS")
    with pytest.raises(Unsupported, match="Shift_JIS"):
        charsets.encode("", "Shift_JIS")
