"""A script as a service: its mode, its warnings, its effects and its failures."""

import pickle
import subprocess
import sys

import pytest

from ppl.beanshell import modes
from ppl.runtime.activities.base import ActivityError, Effect, Port, Workspace
from ppl.runtime.activities.script import FAULT, PythonScript
from ppl.runtime.values import Error
from ppl.taverna.services.base import Site
from ppl.taverna.services.script import Script
from tests.beanshell.modes import OUT, build, run

EVERYTHING = ~Effect.NONE
# Declined, and yet pure.
IDENTITY = 'same = "a".trim() == "b".trim(); '


def warnings_of(text):
    warnings = []
    build(text, warnings=warnings)
    return [(warning.code, warning.reason) for warning in warnings]


def test_each_mode_says_why_no_faster_one_took_the_script():
    inputs = [Port("a")]
    assert build('out = a + "!";', inputs).mode() == "column"
    looping = build('out = a;\nwhile (out.length() < 9) out += "!";', inputs)
    assert (looping.mode(), looping.declined[:7]) == ("python", "line 2:")
    declined = build("out = a;\n\nout = a.codePoints();", inputs)
    assert (declined.mode(), declined.declined) == ("jvm", "String.codePoints() (line 3)")
    forced = build("out = a;", inputs, force_jvm=True)
    assert (forced.mode(), forced.declined, forced.effects()) == ("jvm", "--force-jvm", Effect.NONE)


def test_warnings_name_the_line():
    assert warnings_of("out = 1;") == []
    ((code, reason),) = warnings_of("out = 1;\nList<String> x = new ArrayList<String>();")
    assert code == "script-syntax"
    assert "line 2" in reason
    ((code, reason),) = warnings_of("\n\nframe = new JFrame();")
    assert code == "script-needs-jvm"
    assert "javax.swing.JFrame (line 3)" in reason


@pytest.mark.parametrize(
    "text",
    [
        "out = Label == void;",
        "import java.sql.*; out = new Date(1).toString();",
        "import java.awt.*; List out = new ArrayList();",
        "out = Math.log(2);",
        'out = System.getProperty("java.version");',
        "l = new ArrayList(); l.add(new int[1]); out = l.toString();",
        "x = 1; if (new Random().nextBoolean()) x = 1L; l = new ArrayList(); l.add(x);",
        "for (i = 0; i < 2; i++) { f() {} }",
        "f() { x = 1; } for (i = 0; i < 2; i++) { f(); x = 2; }",
    ],
)
def test_what_could_differ_is_declined(text):
    assert build(text).mode() == "jvm"


def test_a_missing_local_jar_blocks_only_a_script_that_needs_the_jvm(tmp_path):
    def verdicts(text, *jars):
        site = Site("p", (), OUT, jars=jars)
        Script(text, (), OUT, ("own.jar", "org.example:fetched:1")).build(site)
        return {found.code: found.message for found in site.warnings if found.verdict == "blocked"}

    assert verdicts("out = 1;") == {}
    (message,) = verdicts("out = new Own();", tmp_path).values()
    assert "needs own.jar, from" in message and "--jars" in message
    (tmp_path / "own.jar").touch()
    assert verdicts("out = new Own();", tmp_path) == {}


@pytest.mark.parametrize(("compiler", "mode"), [("compile_script", "jvm"), ("vectorise", "python")])
def test_a_compiler_that_crashes_leaves_the_script_to_a_slower_mode(compiler, mode, monkeypatch):
    monkeypatch.setattr(modes, compiler, lambda *_: {}["missing"])
    activity = Script(f'out = "{compiler}";', (), OUT).build(Site("p", (), OUT))
    assert (activity.mode(), FAULT in activity.declined) == (mode, True)
    assert list(activity.open(Workspace())()) == [compiler]


def test_faulty_code_fails_one_invocation_and_names_the_way_out():
    script = PythonScript(source="def run():\n    return None.x  # line 7\n")
    with pytest.raises(ActivityError, match=f"^line 7: {FAULT}.*--force-jvm"):
        script.open(Workspace())()


def test_an_activity_travels_with_its_code():
    activity = build('out = a.trim() + "!";', [Port("a")])
    copy = pickle.loads(pickle.dumps(activity))
    assert copy == activity
    assert copy.open(Workspace())(" x ") == ("x!",)


def test_code_that_cannot_be_reached_is_not_declined():
    assert run('out = "a"; if (window != void) new JFrame();') == "a"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x = 1;\nout = Integer.parseInt(a + "x");', r'^line 2: .*NumberFormatException: .*"1x"'),
        ("f(s) {\n\n  return s.charAt(5);\n}\nout = f(a);", "^line 3: "),
        ('\nout = a.split(",")[1];', "^line 2: .*out of bounds"),
        ("\n\nout = missing;", "^line 3: missing is undefined"),
        ('throw new RunTimeException("need " + a);', "^line 1: RunTimeException: need 1"),
        ("out = a;\n)", "^line 2: expected an expression"),
        ("try { System.exit(3); } catch (e) { out = a; }", r"^line 1: .*System.exit\(3\)"),
        ("f() { f(); } f();", "StackOverflowError"),
    ],
)
def test_failures_name_the_line(text, message):
    with pytest.raises(ActivityError, match=message):
        run(text, a="1")


def test_prints_go_to_standard_error(capfd):
    assert run('System.out.println(a); print(2.0); System.err.print("c"); out = a;', a="😀") == "😀"
    assert capfd.readouterr() == ("", "😀\n2.0\nc")


def test_ports():
    declared = Port("xml-text"), Port("data", 1, "bytes"), Port("unused")
    outputs = Port("out"), Port("never"), Port("a-b")
    script = Script("out = xmltext + data.get(0)[0] + unused; data.clear();", declared, outputs)
    activity = script.build(Site("p", (Port("xml-text"), Port("data", 1)), outputs[:1]))
    assert (activity.inputs, activity.outputs) == (declared[:2], outputs)
    data = [b"\xff"]
    out, never, odd = activity.open(Workspace())("x", data)
    assert (out, never) == ("x-1void", Error("No value produced for output variable never"))
    assert isinstance(odd, Error)
    assert data == [b"\xff"]


def test_nothing_survives_an_invocation():
    invoke = build("if (n == void) n = 0; while (n < 1) n++; out = ++n;").open(Workspace())
    assert invoke() == invoke() == ("2",)


def test_a_file_gives_its_content(tmp_path):
    (path := tmp_path / "data").write_bytes(b"\xff")
    assert run("out = new File(a);", a=str(path)) == b"\xff"
    assert isinstance(run("out = new File(a);", a=str(tmp_path / "absent")), Error)


@pytest.mark.parametrize("force_jvm", [False, True])
def test_moved_paths(force_jvm):
    activity = build(
        "out = \"/old/a\" + '/';",
        relocate=lambda text: text.replace("/old", "/new\\"),
        force_jvm=force_jvm,
    )
    assert list(activity.open(Workspace())()) == ["/new\\/a/"]


def test_text_in_a_script_stays_text():
    assert run(r'out = "{0}\"\'\n# line 9\\" + a + "{1}";', a="{0}") == "{0}\"'\n# line 9\\{0}{1}"


@pytest.mark.parametrize(
    ("text", "effects"),
    [
        ('Thread.sleep(1); System.out.println("a"); out = new Random(1).nextInt();', Effect.NONE),
        ("out = Math.random();", Effect.READS),
        ("out = System.currentTimeMillis();", Effect.READS),
        ('out = new File("a");', Effect.READS),
        ('out = new BufferedReader(new FileReader("a")).readLine();', Effect.READS),
        ('f() { new File("a").delete(); } f();', Effect.WRITES),
        (IDENTITY + "Thread.sleep(1); System.out.println(Math.log(2));", Effect.NONE),
        (IDENTITY + "Names = new ArrayList(); Names.add(java.lang.Math.PI);", Effect.NONE),
        (IDENTITY + "out = Math.random();", Effect.READS),
        (IDENTITY + "out = new Date();", Effect.READS),
        (IDENTITY + 'new File("a").delete();', EVERYTHING),
        (IDENTITY + 'Runtime.getRuntime().exec("true");', EVERYTHING),
        (IDENTITY + '"".getClass().forName("a");', EVERYTHING),
        ('exec("true");', EVERYTHING),
        ("org.example.Service.call();", EVERYTHING),
        ("import org.example.*; Service.call();", EVERYTHING),
        ("import org.example.Map; Map.call();", EVERYTHING),
        ("x = new org.example.service();", EVERYTHING),
        ("org.example.service.call();", EVERYTHING),
        ("class A {}", EVERYTHING),
    ],
)
def test_effects(text, effects):
    assert build(text).effects() == effects


def test_compiling_loads_nothing_slow():
    program = """
import sys
from ppl.runtime.activities.base import Port
from ppl.taverna.services.base import Site
from ppl.taverna.services.script import Script
for text in ['out = "a".split("b")[0] + new HashMap();', 'new JFrame();']:
    Script(text, (), (Port("out"),)).build(Site("p", (), ()))
print(*{"numpy", "pyarrow", "jpype", "regex", "lxml"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""


def test_source_reads_like_python():
    text = """String[] parts = a.split(",");
        for (int i = 0; i < parts.length; i++) {
            if (!parts[i].equals("")) { out = parts[i]; break; } }"""
    assert build(text, [Port("a")], OUT).source.split("def ")[1].splitlines()[2:7] == [
        "    a = to_units(a)",
        "    parts = split(a, ',')  # line 1",
        "    for i in range(len(parts)):  # line 2",
        "        if parts[i] != '':  # line 3",
        "            out = parts[i]  # line 3",
    ]
