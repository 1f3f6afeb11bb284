"""The library's harder algorithms against the real ones, on many values."""

import random
import struct

import pytest

from ppl.runtime.activities.base import Port, Workspace
from ppl.runtime.jvm.script import JvmScript
from tests.beanshell.modes import build

SIZE = 3000


def agree(body, items, start=""):
    """Runs `body` for each item `x` and compares what it adds to `out`."""
    text = f"out = new ArrayList(); {start} for (String x : xs) {{ {body} }}"
    inputs, outputs = (Port("xs", 1),), (Port("out", 1),)
    compiled = build(text, inputs, outputs)
    assert compiled.mode() != "jvm", compiled.declined
    (found,) = compiled.open(Workspace())(items)
    (real,) = JvmScript(text=text, inputs=inputs, outputs=outputs).open(Workspace())(items)
    assert len(found) == len(real) > 0
    wrong = [(ours, theirs) for ours, theirs in zip(found, real, strict=True) if ours != theirs]
    assert wrong[:5] == []


def numbers(seed):
    chance = random.Random(seed)
    for _ in range(SIZE // 6):
        yield repr(struct.unpack("d", chance.randbytes(8))[0]).replace("nan", "NaN")
        yield f"{chance.randrange(10 ** chance.randint(1, 17))}e{chance.randint(-25, 20)}"
        yield f"{chance.uniform(-1000, 1000):.{chance.randrange(13)}f}"
        yield repr(2.0 ** chance.randint(-1074, 1023))
        yield repr(2.0 ** chance.randint(-150, 128) * chance.randint(1, 9))
        yield str(chance.getrandbits(chance.randint(1, 70)))


@pytest.mark.parametrize(
    "value",
    [
        "Double.parseDouble(x)",
        "Float.parseFloat(x)",
        "1 / Double.parseDouble(x)",
        'Math.round(Double.parseDouble(x)) + " " + Math.round(Float.parseFloat(x))',
        'String.format("%.2f %1$e %1$,.0f %1$.20f", new Object[] {Double.valueOf(x)})',
    ],
)
def test_floating_point(value):
    agree(f'out.add(x + " " + ({value}));', list(numbers(value)))


@pytest.mark.parametrize("parser", ["Integer.parseInt", "Long.parseLong", "Float.parseFloat"])
def test_parsing(parser):
    chance = random.Random(1)
    pieces = [*"0123456789" * 3, *"+-..eEfdxp_ \n٣Ａ", "0x", "NaN", "Infinity", "214748364"]
    items = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(SIZE)]
    items += ["1.00000017881393421514957253748434595763683319091796875001", "16777217.000000001"]
    agree(f'try {{ out.add(x + " " + {parser}(x)); }} catch (e) {{ out.add(x + e); }}', items)


def test_cases_and_classes_of_characters():
    tests = ["isLetter", "isDigit", "isUpperCase", "isLowerCase", "isWhitespace", "toUpperCase"]
    calls = " + ".join(f"Character.{name}(c)" for name in [*tests, "toLowerCase"])
    codes = [*range(0x3100), *range(0xA640, 0xAC00), *range(0xFB00, 0x10E00)]
    agree(
        f"c = x.charAt(0); out.add(x + x.toUpperCase() + x.toLowerCase() + {calls});",
        [chr(code) for code in codes],
    )


def test_final_sigma_and_ignoring_case():
    chance = random.Random(2)
    items = [
        "".join(chance.choices("ΣΣΣΑσςaI ıİ.-'1ß𐐀𐐨", k=chance.randint(1, 5))) for _ in range(SIZE)
    ]
    compared = "x.equalsIgnoreCase(x.toUpperCase()) + x.compareToIgnoreCase(last)"
    agree(f"out.add(x + x.toLowerCase() + {compared}); last = x;", items, 'last = "";')


def test_final_sigma_beside_odd_characters():
    chance, odd = (
        random.Random(3),
        "ªʰᵢ²Ⅷⓐ中あ々\u0301\u0345\u0489\u0903\u200d\u2014\u203f\xad,_ʕ\ua7c0",
    )
    texts = (chance.choices("ΣΣΣΣΣΣΣΣaaaa1." + odd, k=chance.randint(2, 5)) for _ in range(SIZE))
    agree("out.add(x + x.toLowerCase());", list(map("".join, texts)))


@pytest.mark.parametrize("kind", ["HashMap()", "HashMap(1)", "Hashtable()", "TreeMap()"])
@pytest.mark.parametrize(
    "key",
    [
        '"id" + n',
        "n * 65537 * 64",
        "n * 1.0",
        "n * 4294967297L",
        'bits.replace("0", "Aa").replace("1", "BB")',
    ],
)
def test_order_of_maps_through_collisions_and_removals(kind, key):
    chance = random.Random(kind + key)
    steps = chance.choices("+-ice", [300, 120, 2, 2, 0.5], k=SIZE // 3)
    body = f"""
        n = Integer.parseInt(x.substring(1)); bits = Integer.toBinaryString(n + 256); key = {key};
        switch (x.charAt(0)) {{
            case '+': m.put(key, n); break;
            case '-': m.remove(key); break;
            case 'c': copy = new {kind}; copy.putAll(m); m = copy; break;
            case 'e': m.clear(); break;
            case 'i': for (i = m.values().iterator(); i.hasNext();)
                if (i.next() % 3 == 0) i.remove();
        }}
        if (n % 8 == 0) out.add(m.values() + " " + new HashSet(m.keySet()));
    """
    agree(body, [f"{step}{chance.randrange(200)}" for step in steps], f"m = new {kind};")
