"""java.io and commons-io, compiled, against real BeanShell."""

import itertools
import random
import shutil

import pytest

from ppl.runtime.activities.base import Effect
from tests.library.compare import agree, attempts, both, compiled, result

PATHS = [
    "",
    ".",
    "/",
    "//",
    "a",
    "a/",
    "/a",
    "a//b/",
    "./a",
    "../a/..",
    ".h",
    "é 😀#?%",
    "a\0b",
    "/\xa0",
]


def agree_on_disk(text, folder, **inputs):
    """Each mode starts in an empty folder, `dir`, and must leave the same files."""
    seen = []
    for invoke in both(text, {"dir": "", **inputs}):
        shutil.rmtree(folder)
        folder.mkdir()
        out = result(invoke, str(folder), *inputs.values())
        seen.append(
            (out, {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")})
        )
    assert seen[0] == seen[1]
    assert isinstance(seen[0][0], list), seen[0][0]
    return seen[0]


def test_paths():
    names = "Name Path Parent ParentFile AbsolutePath AbsoluteFile CanonicalPath"
    calls = [f"f.get{name}()" for name in names.split()]
    calls += ["f.isAbsolute()", "f.isHidden()", "f.toURI()", "f.toURI().toURL().getPath()"]
    calls += ["new File(a, b)", "new File(f, b)", "f.equals(new File(b))", "f.exists()"]
    agree("f = new File(a);" + attempts(*calls), a=PATHS, b=PATHS, every_pair=True, may_refuse=0.15)


def test_a_name_that_is_not_utf8(tmp_path):
    (tmp_path / "caf\udce9").touch()
    calls = attempts("new File(a).list()[0]", "new File(a).listFiles()[0].exists()")
    agree(calls, a=[str(tmp_path)])


def test_changing_files(tmp_path):
    text = 'a = new File(dir, "a"); b = new File(a, "b/../c/d"); f = new File(a, "f");' + attempts(
        *("f.createNewFile()", "b.mkdir()", "b.mkdirs()", "b.mkdirs()", "f.createNewFile()"),
        *("f.createNewFile()", "f.isFile()", "a.isDirectory()", "f.length()", "f.canRead()"),
        *("a.delete()", "a.list().length", "f.list() == null", 'new File(a, "c").listFiles()[0]'),
        *('f.renameTo(new File(dir, "g"))', "f.delete()", "f.lastModified()", "f.canWrite()"),
        *("new FileReader(f).read()", "new FileReader(a).read()", "new FileWriter(dir) == null"),
        *('new FileInputStream("a" + (char) 0).read()', 'File.createTempFile("a", null, a)'),
        "java.nio.file.Files.readAllBytes(f.toPath()).length",
        'java.nio.file.Files.readAllBytes(new File(dir, "g").toPath()).length',
    )
    text += """t = File.createTempFile("x/pre", null, a);
        out.add("" + t.getName().matches("pre[0-9]+[.]tmp") + t.delete());"""
    agree_on_disk(text, tmp_path)


WRITERS = [
    "new FileWriter(f)",
    "new FileWriter(f, true)",
    "new BufferedWriter(new FileWriter(f))",
    "new BufferedWriter(new FileWriter(f), 7)",
    "new PrintWriter(f)",
    'new PrintWriter(f, "ISO-8859-1")',
    "new PrintWriter(new FileWriter(f))",
    'new OutputStreamWriter(new FileOutputStream(f), "UTF-16")',
    "new OutputStreamWriter(new BufferedOutputStream(new FileOutputStream(f)))",
]


@pytest.mark.parametrize("ending", ["", "w.flush();", "w.close(); w.close();"])
@pytest.mark.parametrize("writer", WRITERS)
def test_writers_leave_what_javas_do(tmp_path, writer, ending):
    rng = random.Random(writer + ending)
    pieces = [
        "".join(rng.choices("aé€😀\n", k=rng.choice([0, 1, 50, 3000, 9000]))) for _ in range(9)
    ]
    text = f"""f = new File(dir, "f"); w = {writer};
        for (p : pieces) {{ w.write(p); w.write(65); w.append('c').append(p); }}
        w.write("xyz", 1, 1); w.write("uv".toCharArray()); w.write(0xd83d); w.write(0xde00);
        w.write(0xd83d); {ending}""" + attempts('w.append("late") == null')
    assert agree_on_disk(text, tmp_path, pieces=pieces)[1]


@pytest.mark.parametrize("printer", ["new PrintWriter(o, true)", "new PrintStream(o)"])
def test_printing(printer):
    values = ["a", "1", "2L", "1e7", "1.1f", "'c'", "true", "a.toCharArray()", "l", "l.get(0)"]
    prints = "".join(f"p.print({value}); p.println({value});" for value in values)
    prints += 'p.printf("%3s%n", new Object[] {a});'
    text = f"""o = new ByteArrayOutputStream(); p = {printer}; l = new ArrayList(); l.add(1.5f);
        {prints} String s = null; p.print(s); p.println(); out = new ArrayList();
        out.add(o.toString()); p.print("end"); p.close(); p.print("late");
        out.add(o.toByteArray());"""
    agree(text, a=["", "é😀"])


@pytest.mark.parametrize(
    "reader",
    [
        "new BufferedReader(new StringReader(a))",
        "new BufferedReader(new StringReader(a), 2)",
        "new BufferedReader(new InputStreamReader(new ByteArrayInputStream(a.getBytes())))",
    ],
)
def test_readers(reader):
    texts = ["".join(chars) for n in range(5) for chars in itertools.product("a\r\n", repeat=n)]
    texts += ["x" * 8191 + "\r\ny", "x" * 8191 + "😀\nz\x85\u2028", "é" * 20000]
    calls = ["r.readLine()", "r.ready()", "r.read()", "r.read(c)", "new String(c)", "r.readLine()"]
    text = f"r = {reader}; c = new char[2];" + attempts(*calls, "r.readLine()", "r.read(c, 0, 0)")
    agree(text + 'r.close(); try { r.read(); } catch (IOException e) { out.add("" + e); }', a=texts)


@pytest.mark.parametrize(
    "stream",
    [
        "new FileInputStream(f)",
        "new BufferedInputStream(new FileInputStream(f), 2)",
        "new ByteArrayInputStream(data)",
        "new DataInputStream(new FileInputStream(f))",
    ],
)
def test_streams(tmp_path, stream):
    text = f"""f = dir + "/f"; o = new FileOutputStream(f); o.write(data); o.close();
        i = {stream}; b = new byte[3];""" + attempts(
        *("i.available()", "i.read()", "i.read(b)", "b[0]", "i.read(b, 1, 2)", "b[2]"),
        *("i.available()", "i.readAllBytes().length", "i.read()", "i.read(b)", "i.read(b, 0, 0)"),
    )
    text += 'i.close(); try { i.read(); o.write(1); } catch (IOException e) { out.add("" + e); }'
    for data in (b"", b"\xff", bytes(range(250, 255)), bytes(range(256))):
        agree_on_disk(text, tmp_path, data=data)


def test_data_streams():
    text = """o = new ByteArrayOutputStream(); d = new DataOutputStream(o); d.writeBytes(a);
        d.close(); b = new byte[3]; w = new StringWriter(); w.getBuffer().append(a); w.write("!");
        i = new DataInputStream(new ByteArrayInputStream(o.toByteArray()));"""
    text += attempts("w", "o.size()")
    text += 'try { i.readFully(b); } catch (EOFException e) { out.add("" + e); } out.add(b);'
    agree(text, a=["", "a€", "abé😀"])


def test_commons_io(tmp_path):
    text = """import org.apache.commons.io.*; f = new File(dir, "new/f");
        FileUtils.writeStringToFile(f, a, "UTF-16"); o = new FileOutputStream(dir + "/copy");"""
    text += attempts(
        *('FileUtils.readFileToString(f, "UTF-16")', "FileUtils.readFileToString(f)"),
        *(
            "FileUtils.readFileToString(new File(dir))",
            'FileUtils.readFileToString(new File(f, "x"))',
        ),
        *(
            "IOUtils.copyLarge(new FileInputStream(f), o)",
            "IOUtils.copy(new FileInputStream(f), o)",
        ),
        *(
            "IOUtils.toString(new FileReader(f))",
            'IOUtils.toString(new FileInputStream(f), "UTF-16")',
        ),
        "IOUtils.toByteArray(new FileInputStream(f)).length",
    )
    agree_on_disk(text + "IOUtils.closeQuietly(o);", tmp_path, a="é😀")


@pytest.mark.parametrize(
    ("expression", "effect"),
    [
        ("new File(a).getName()", Effect.NONE),
        ("new BufferedReader(new StringReader(a)).readLine()", Effect.NONE),
        ("new File(a).exists()", Effect.READS),
        ("new FileReader(a).read()", Effect.READS),
        ("new File(a).delete()", Effect.WRITES),
        ("new PrintWriter(a) == null", Effect.WRITES),
        ("new URL(a).getHost()", Effect.NONE),
        ("new URL(a).openStream().read()", Effect.READS | Effect.NETWORK),
        ("new Date()", Effect.READS),
        ("new Date(0)", Effect.NONE),
        ("UUID.randomUUID()", Effect.READS),
    ],
)
def test_effects(expression, effect):
    assert compiled(attempts(expression), {"a": ""}).effects() == effect
