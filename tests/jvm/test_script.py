"""How JVM mode binds, runs and converts."""

import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ppl.runtime.activities.base import ActivityError, Port, Workspace
from ppl.runtime.errors import UsageError
from ppl.runtime.jvm import jars, machine
from ppl.runtime.jvm.script import JvmScript
from ppl.runtime.values import Error
from tests.jvm.oracle import run


def opened(text, workspace=None):
    script = JvmScript(text=text, inputs=(Port("a"),), outputs=(Port("out"),))
    return pickle.loads(pickle.dumps(script)).open(workspace or Workspace())


@pytest.mark.parametrize(
    ("expression", "depth", "expected"),
    [
        ("1e7", 0, "1.0E7"),
        ("'c'", 0, "c"),
        ("1 < 2", 0, "true"),
        ('new java.math.BigDecimal("1.50")', 0, "1.50"),
        ("new byte[] {-1, 0}", 0, b"\xff\0"),
        ("new byte[0]", 0, b""),
        ("new float[] {1.1f}", 1, ["1.1"]),
        ('"ab".toCharArray()', 1, ["a", "b"]),
        ("new boolean[][] {{true}, {}}", 2, [["true"], []]),
        ("new HashSet()", 3, []),
        ('new Object[] {"a", new Exception("b")}', 1, ["a", Error("java.lang.Exception: b")]),
        ("null", 1, Error("No value produced for output variable out")),
    ],
)
def test_output_conversion(expression, depth, expected):
    assert run(f"out = {expression}", depth) == expected


@pytest.mark.parametrize(
    ("expression", "depth", "reason"),
    [
        ('"a"', 1, "too shallow"),
        ("5", 1, "too shallow"),
        ("new ArrayList()", 0, "too deep"),
        ("new StringBuffer()", 0, "a java.lang.StringBuffer"),
        ("new String[1]", 1, "holds null"),
    ],
)
def test_output_that_is_no_value_fails(expression, depth, reason):
    with pytest.raises(ActivityError, match=reason):
        run(f"out = {expression}", depth)


def test_file_output_is_its_content(tmp_path):
    (tmp_path / "f").write_bytes(b"\xffx")
    assert run("out = new File(p)", p=str(tmp_path / "f")) == b"\xffx"
    assert isinstance(run("out = new File(p)", p=str(tmp_path / "absent")), Error)


@pytest.mark.parametrize("text", ["", "a\0b", "\ud800", "x\udc00😀\ud83d", "\ufeffé"])
def test_strings_arrive_and_return_intact(text):
    units = len(text.encode("utf-16-le", "surrogatepass")) // 2
    assert run("out = new Object[] {a, l.get(0).length()}", 1, a=text, l=[text]) == [
        text,
        str(units),
    ]


def test_inputs_are_bound_under_cleaned_names():
    assert run('out = "" + xmltext[0] + other', **{"xml-text": b"\xff"}) == "-1void"


def test_nothing_survives_an_invocation():
    invoke = opened('out = "" + seen; seen = a; if (a.equals("bad")) throw new Exception();')
    assert invoke("x") == ["void"]
    with pytest.raises(ActivityError):
        invoke("bad")
    assert invoke("y") == ["void"]


def test_conditional_import_is_decided_each_time():
    invoke = opened(
        'if (a.equals("sql")) { import java.sql.Date; }\nout = new Date[0].getClass().getName();'
    )
    assert [invoke("sql"), invoke("util")] == [["[Ljava.sql.Date;"], ["[Ljava.util.Date;"]]


def test_declared_class_does_not_affect_other_scripts():
    invoke = opened("class A { int n = 2; } out = a + new A().n;")
    assert [invoke("x"), invoke("y")] == [["x2"], ["y2"]]
    assert run('l = new ArrayList(); l.add("z"); out = l.iterator().next();') == "z"


def test_script_with_a_class_can_use_the_jdks_hidden_classes(tmp_path):
    (tmp_path / "f").write_text("abc")
    text = "class A {} out = new File(p).toURL().openConnection().getContentLength();"
    assert run(text, p=str(tmp_path / "f")) == "3"


def test_syntax_error_matters_only_when_reached():
    invoke = opened('out = a;\nif (a.equals("stop")) return;\nout = "on";\n) oops')
    assert invoke("stop") == ["stop"]
    with pytest.raises(ActivityError, match="line 4: syntax error"):
        invoke("go")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nInteger.parseInt(a);", "line 2: java.lang.NumberFormatException: For input"),
        ("\n\na.nothing();", "line 3: .*nothing"),
        ("class A {}\na.nothing();", "line 2: Error in method"),
        ("\nx = #;", "line 2"),
        ("f() { f(); } f();", "StackOverflowError"),
    ],
)
def test_failures_name_line_and_cause(text, message):
    with pytest.raises(ActivityError, match=message):
        opened(text)("x")


@pytest.mark.parametrize(
    "call",
    [
        "System.exit(3);",
        "Runtime.getRuntime().halt(3);",
        "try { System.exit(0); } catch (e) {}",
    ],
)
def test_exit_fails_only_that_invocation(call):
    invoke = opened(f'if (a.equals("exit")) {{ {call} }} out = a;')
    with pytest.raises(ActivityError, match=r"System\.exit"):
        invoke("exit")
    assert invoke("stay") == ["stay"]


def test_threads_share_a_script():
    invoke = opened("b = a; Thread.yield(); out = b;")
    items = [str(n) for n in range(300)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(invoke, items)) == [[item] for item in items]


def test_each_set_of_jars_has_its_own_classes():
    text = "out = org.apache.commons.codec.digest.DigestUtils.md5Hex(a).substring(0, 6);"
    assert opened(text)("") == ["d41d8c"]
    with pytest.raises(ActivityError, match="not found"):
        opened(text, Workspace(jars=jars.resolve([jars.BEANSHELL])))("")


def test_declared_version_replaces_tavernas():
    needed = jars.needed_by("import org.dom4j.*;", ["dom4j:dom4j:1.6"])
    assert needed == (jars.BEANSHELL, "dom4j:dom4j:1.6", "jaxen:jaxen:1.1.6")


def test_copied_jars_resolve_without_a_resolver(tmp_path, monkeypatch):
    wanted = [jars.BEANSHELL, "dom4j:dom4j:1.6"]
    first = jars.resolve(wanted)
    assert "xml-apis-1.0.b2.jar" in [path.name for path in first]
    for path in first:
        shutil.copy(path, tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert jars.resolve(wanted, [tmp_path]) == tuple(tmp_path / path.name for path in first)
    assert not (tmp_path / "cache").exists()


def test_local_jars(tmp_path):
    mine = tmp_path / "mine.jar"
    with pytest.raises(UsageError, match=r"mine\.jar.*--jars"):
        jars.resolve(["mine.jar"], [tmp_path])
    with pytest.raises(UsageError, match="no jar file"):
        jars.resolve(["mine.jar"], [mine])
    mine.touch()
    assert jars.resolve(["mine.jar"], [mine]) == (mine,)


def test_mirror_is_not_bypassed_without_maven(tmp_path, monkeypatch):
    (tmp_path / ".m2").mkdir()
    (tmp_path / ".m2/settings.xml").write_text("<settings><mirrors><mirror/></mirrors></settings>")
    for name in ("HOME", "PATH", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(UsageError, match="names a mirror"):
        jars.resolve([jars.BEANSHELL])


def test_missing_names_the_extra(monkeypatch):
    assert machine.missing() is None
    monkeypatch.setitem(sys.modules, "jpype", None)
    assert "ppl-translator[jvm]" in machine.missing()
