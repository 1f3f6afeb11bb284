"""Every mode against real BeanShell: random scripts, and chosen corners."""

# ruff: noqa: E501  (one script a line)

from collections import Counter

import pytest

from ppl.runtime.activities.base import Port
from tests.beanshell.differential import differences, differences_for_seed


def test_random_scripts():
    counts = Counter()
    found = [text for seed in range(400) for text in differences_for_seed(seed, counts)]
    assert not found, found[0]
    assert counts["python"] - counts["failing"] > 1000


@pytest.mark.parametrize(
    "text",
    [
        # Scopes and methods.
        'f() { g(); return x; } g() { x = "g"; } x = "top"; out = f();',
        'f() { x = "own"; return x; } out = f(); x = "top"; f(); out += x;',
        'f(x) { g(); return x; } g() { x += "!"; } x = a; out = f("p") + x;',
        'f() { String x = "in"; x += 1; return x; } x = a; out = f() + x;',
        'f() { return u; } if (a.isEmpty()) u = 1; out = "" + f();',
        "f() { return g(); } g() { return 1; } out = f(); g(x) { return 2; } out += f();",
        'f() { i = 9; } out = ""; for (i = 0; i < 3; i++) { out += i; f(); }',
        "even(n) { return n == 0 || !even(n - 1); } out = even(a.length());",
        'f() { { 1; } } g() { if (true) 2; } out = "" + f() + g();',
        "void f() { return 1; } f(); out = 1;",
        "f() { break; } for (;;) f();",
        '{ String out = "inner"; return; }',
        'out = "outer"; for (int out = 0; out < 1; out++) return;',
        'len = 1; str = "s"; in = 2; é = 3; $x = 4; _1 = 5; run = 6; out = str + len + in + é + $x + _1 + run + a.length();',
        'trim = a; split = trim.split(","); out = trim.trim() + split.length;',
        "final int x = 1; if (a.isEmpty()) x = 2; out = x;",
        # Order of evaluation.
        's = "x"; out = s + (s = "y") + s;',
        's = "x"; out = s.concat(s = "y");',
        's = "x"; out = (s).concat(s = "y");',
        'b = new StringBuffer("x"); out = b + b.append("y").toString();',
        'b = new StringBuffer(); c = b; b.append(1).append((b = new StringBuffer("z")).length()); out = "" + b + c;',
        "i = 0; n = new int[3]; n[i++] = i++; n[i] += i--; out = Arrays.toString(n) + i;",
        'double d; x = (d = 3); out = x + " " + d;',
        "i = xs.iterator(); out = i.next().contains(i.next());",
        # Lists that are taken to be constant.
        'out = ""; i = xs.iterator(); while (i.hasNext()) { out += i.next(); ys = xs; ys.add("z"); }',
        'out = ""; i = xs.iterator(); i.next(); for (x : i) out += x; out += i.hasNext();',
        'out = ""; for (int i = 0; i < xs.size(); i++) { out += xs.get(i); xs.remove(0); }',
        'out = ""; for (x : xs) { out += x; Collections.reverse(xs); }',
        'out = ""; for (x : xs) { out += x; xs.subList(0, 1).clear(); }',
        'i = xs.iterator(); try { while (true) i.next(); } catch (e) { out = "" + e; }',
        'l = new ArrayList(); for (i = 0; i < 99; i++) { if (!l.contains("k" + i % 40)) l.add("k" + i % 40); if (i == 60) l.set(3, 1); } out = "" + l;',
        'if (xs.isEmpty()) { xs = new ArrayList(); xs.add("all"); } out = xs.iterator().next(); for (x : xs) out += x;',
        # The library.
        'out = a + System.getProperty("line.separator") + System.lineSeparator();',
        'out = (a + "ß").toUpperCase(Locale.ENGLISH) + "İΣ".toLowerCase(Locale.UK);',
        "d = new double[] {0.0 / 0, 1, 0.0, -0.0, -1 / 0.0}; Arrays.sort(d); out = Arrays.toString(d);",
        # Statements that BeanShell reads in its own way.
        'out = "no"; if (a.isEmpty()) ; else out = "yes";',
        'out = "no"; if (a.isEmpty());',
        "out = 1; /**/ out = 2; /* c */",
        'out = ""; try { try { a.charAt(9); } catch (e) { throw e; } finally { out += "f"; } } catch (e) { out += "c"; }',
        "try { n = new int[1 / a.length()]; out = 1; } catch (e) { out = 2; }",
        "try { n = new int[1]; n[a.length()] = 1; out = 1; } catch (e) { out = 2; }",
        "l = new ArrayList(); l.add(null); for (int n : l) out = n;",
        'out = ""; for (x : new long[] {1}) out += x instanceof Long; for (x : a.getBytes()) out += x;',
        'f() { 1; /** last */ } out = "" + f(); /***/ out += 2; /* c */',
        "out = 1; if (a.isEmpty()) 1 = 2;",
        *("out = /** doc */ 1;", "out = 1; /**/", "out = 1; if (false) a + (a) = 2;"),
        # Outputs.
        *("out = new Exception(a.substring(0, 1));", "throw new Exception(a.substring(0, 1));"),
        *(f"out = {value};" for value in ["1.0f / 3", "1e7", "'c'", "5L", "true", "a.getBytes()"]),
        *(f"out = {value};" for value in ["null", "new Exception(a)", "new StringBuffer()", "xs"]),
        "out = a.substring(0, 1);",
        "print(a); System.out.println(null); System.err.print(1.5f); out = print(1) == void;",
    ],
)
def test_corner(text):
    counts = Counter()
    rows = [("", ["p", "pq", "r"]), ("😀,b", ["q", "q"]), ("abc", [])]
    inputs, outputs = (Port("a"), Port("xs", 1)), (Port("out"),)
    assert list(differences(text, inputs, outputs, rows, counts)) == []
    assert counts["python"] == len(rows)


@pytest.mark.parametrize("content", [b"", "a b\r\n😀\n\nlast".encode()])
def test_scanning_a_file(content, tmp_path):
    (tmp_path / "f").write_bytes(content)
    text = """out = "";
        try { s = new Scanner(new File(a)); while (s.hasNextLine()) out += s.nextLine() + "|"; }
        catch (FileNotFoundException e) { out = e.getMessage(); }"""
    counts, rows = Counter(), [(str(tmp_path / name),) for name in ("f", "absent", "")]
    assert list(differences(text, (Port("a"),), (Port("out"),), rows, counts)) == []
    assert counts["python"] == len(rows)


@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize(
    "value",
    [
        *(
            "new ArrayList()",
            "new HashSet(xs)",
            '"ab".toCharArray()',
            "new double[2]",
            "new HashMap()",
        ),
        *(
            "new String[1]",
            "new int[1][2]",
            'new byte[][] {"é".getBytes()}',
            "new boolean[1]",
            '"a"',
        ),
        *("new Object[] {xs, new Exception()}", 'new Object[] {1, 2f, "😀", new Exception()}'),
    ],
)
def test_output_conversion(value, depth):
    counts = Counter()
    ports = (Port("xs", 1),), (Port("out", depth),)
    assert list(differences(f"out = {value};", *ports, [(["b", "😀", "a"],)], counts)) == []
    assert counts["python"]
