"""Seeded random scripts, patterns and rows.

Scripts are mostly well typed. Now and then they are not, or use a variable out of its scope, since
failing in the right rows matters as much as the values.
"""

import json
from contextlib import contextmanager

INPUTS = {"a": 0, "b": 0, "n": 0, "xs": 1, "xss": 2}
_FRAGMENTS = [*"aaabbbAB12  ,,,./_-\t\n", "ab", "aa", ", ", "\r\n", "\x00", "\x1f", "$", "\\"]
_FOREIGN = [*"éÉßıİΣσςя中\xa0\x85\u2028😀😀𐐀"]
_NUMBERS = [*"0011223", "-1", "-7", "10", "007", "+5", "2147483647", "-2147483648", "2147483648"]
_ODD_NUMBERS = ["", " 1", "1.5", "-0.25", "1e3", "0x10", "٣", "9223372036854775807", "1d", "TRUE"]
_SEPARATORS = [
    ",",
    " ",
    ", ",
    "a",
    "aa",
    "\\.",
    "\\s+",
    "\\s",
    "[,/]",
    "[ab]+",
    "\\W+",
    "[^a]",
    "\n",
    "é",
    "😀",
    "",
]
_ATOMS = [
    *"aabb1 ,é😀.",
    "\\d",
    "\\w",
    "\\W",
    "\\s",
    "\\S",
    "[ab]",
    "[^a]",
    "[^,]",
    "\\.",
    "\\p{L}",
]
_ASSERTIONS = ["^", "$", "$", "\\b", "\\B", "\\z", "(?i)", "(?s)", "(?m)^", "(?=a)", "(?<!b)"]
_REPEATS = ["*", "+", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?", "*+"]
_REPLACEMENTS = ["", "", "-", "é", "<$0>", "$1", "$2$1", "\\$", "\\\\", "$", "\\n"]


def text(random, longest=8):
    fragments = _FRAGMENTS + _FOREIGN * (random.random() < 0.3)
    size = random.choice([0, 1, 2, 3, 4, longest, random.randint(0, longest * 4)])
    return "".join(random.choices(fragments, k=size))


def rows(random, count):
    def texts():
        common = ["a", "b", "", "a,b", "1"]
        size = random.choice([0, 1, 2, 3, 6])
        return [random.choice([text(random), random.choice(common)]) for _ in range(size)]

    return [
        {
            "a": text(random),
            "b": random.choice([*_SEPARATORS[:4], "", "b", "é", "(a)(b)?", "["]),
            "n": random.choice(_NUMBERS * 3 + _ODD_NUMBERS),
            "xs": texts(),
            "xss": [texts() for _ in range(random.randint(0, 3))],
        }
        for _ in range(count)
    ]


def pattern(random, depth=2):
    def part():
        if random.random() < 0.12:
            return random.choice(_ASSERTIONS)
        atom = random.choice(_ATOMS)
        if depth and random.random() < 0.3:
            atom = f"({random.choice(['', '', '?:'])}{pattern(random, depth - 1)})"
        return atom + (random.choice(_REPEATS) if random.random() < 0.45 else "")

    def option():
        return "".join(part() for _ in range(random.choice([1, 1, 2, 2, 3, 4])))

    return "|".join(option() for _ in range(random.choice([1, 1, 1, 2, 3])))


def quoted(value):
    return json.dumps(value, ensure_ascii=False)


def pattern_script(random):
    """One use of a random pattern, and the depth of its output."""
    source, replacement = quoted(pattern(random)), quoted(random.choice(_REPLACEMENTS))
    matcher = f"import java.util.regex.*; m = Pattern.compile({source}).matcher(a);"
    group = f"m.group({random.choice(['', 0, 1, 1, 2])})"
    return random.choice(
        [
            (f"out = a.matches({source});", 0),
            (f'{matcher} out = m.find() ? "+" + {group} : "-";', 0),
            (f'{matcher} out = m.matches() ? "+" + {group} : "-";', 0),
            (f"out = a.replaceAll({source}, {replacement});", 0),
            (f"out = a.replaceFirst({source}, {replacement});", 0),
            (f"out = a.split({source}{random.choice(['', '', ', -1', ', 1', ', 3'])});", 1),
            (f"out = a.split({source})[{random.randint(0, 2)}];", 0),
        ]
    )


# In a template, <kind> is an expression of that kind, and <$kind> a variable of it.
_EXPRESSIONS = {
    "String": """
        <String> + <String> ; (<String> + <any>) ; ("" + <any>) ; (<String>).trim()
        <$String>.trim()
        (<String>).substring(<int>) ; <$String>.substring(<int>, <int>) ; <$String>.toLowerCase()
        <$String>.toUpperCase() ; <$String>.replace(<text>, <text>) ; <$String>.replace(<char>, 'z')
        <$String>.replaceAll(<separator>, <text>) ; <$String>.concat(<String>) ; <array>[<int>]
        <$String>.split(<separator>)[0] ; <$String>.split(<separator>)[1] ; <$List>.get(<int>)
        (<boolean> ? <String> : <String>) ; String.valueOf(<any>) ; Integer.toString(<int>)
        <$StringBuffer>.toString() ; ((String) <String>) ; new String(<String>) ; <$List>.toString()
        (<boolean> ? <String> : null) ; Boolean.toString(<boolean>) ; xss.get(<int>).get(0)
        String.join(<text>, <$List>) ; <$any>.toString() ; Long.toString(<long>)
        <$String>.intern()
        Double.toString(<double>) ; Character.toString(<char>) ; new String(<$StringBuffer>)
        new StringTokenizer(<String>, <text>).nextToken() ; new Vector(<$List>).elementAt(<int>)
        java.util.regex.Pattern.compile(<pattern>).matcher(<String>).replaceAll(<text>)
        (<$String> = <String>) ; <$String>.concat(<$String> = <String>) ; ("" + xss)
    """,
    "int": """
        <$String>.length() ; <$String>.indexOf(<text>) ; <$String>.indexOf(<text>, <int>)
        <$String>.lastIndexOf(<text>) ; <$String>.indexOf(<char>) ; <$String>.indexOf(b)
        a.indexOf(<String>, <int>) ; a.lastIndexOf(<String>) ; a.indexOf(a.substring(<int>))
        (<int> + <int>) ; (<int> - <int>) ; (<int> * <int>) ; (<int> / <int>) ; (<int> % <int>)
        Integer.parseInt(n) ; Integer.valueOf(n) ; new Integer(<int>) ; <$List>.size()
        <array>.length
        (-<int>) ; Math.abs(<int>) ; Math.min(<int>, <int>) ; Math.max(<int>, <int>)
        ((int) <long>)
        ((int) <double>) ; (<boolean> ? <int> : <int>) ; <$int>++ ; (--<$int>) ; Integer.MAX_VALUE
        <$StringBuffer>.length() ; Double.valueOf(n).intValue()
        Integer.valueOf(<int>) ; Long.valueOf(n).intValue() ; new LinkedHashSet(<$List>).size()
        (<$int> += <int>) ; (+<int>) ; ((Integer) <int>) ; Integer.parseInt("12")
    """,
    "long": """
        Long.parseLong(n) ; (<long> * <long>) ; (<long> + <int>) ; (<long> / <int>) ; ((long) <int>)
        (<int> % <long>) ; Math.round(<double>) ; Math.max(<long>, <int>) ; ((long) <double>)
        Long.valueOf(n) ; new Long(<long>) ; Math.abs(<long>) ; (-<long>) ; <$long>++
    """,
    "double": """
        Double.parseDouble(n) ; Double.valueOf(n) ; (<double> / <int>) ; (<double> * <double>)
        (<int> - <double>) ; (<long> + <double>) ; (<double> % <double>) ; Math.floor(<double>)
        Math.sqrt(<int>) ; Math.ceil(<double>) ; (-<double>) ; ((double) <int>) ; Math.abs(<double>)
        new Double(<double>) ; Math.floor(<long>) ; Integer.valueOf(n).doubleValue()
    """,
    "boolean": """
        <$String>.equals(<String>) ; <$String>.equalsIgnoreCase(<String>) ; <$String>.isEmpty()
        <$String>.startsWith(<text>) ; <$String>.endsWith(<text>) ; <$String>.contains(<text>)
        a.endsWith(<String>) ; a.contains(<String>)
        <$String>.contains(b) ; <$String>.startsWith(<String>) ; <$String>.matches(<pattern>)
        (<int> == <int>) ; (<int> != <long>) ; (<int> > <int>) ; (<int> >= <int>)
        (<double> <= <int>)
        (<boolean> && <boolean>) ; (<boolean> || <boolean>) ; !<boolean> ; (<boolean> == <boolean>)
        (<$String> == null) ; (<$any> != void) ; (missing == void) ; <$List>.contains(<String>)
        <$List>.isEmpty() ; (<$String>.charAt(<int>) == <char>) ; Boolean.valueOf(n)
        (<$any> instanceof List) ; (<$any> instanceof String) ; (<double> == <double>)
        Boolean.parseBoolean(n) ; new Boolean(<boolean>) ; Boolean.valueOf(n).booleanValue()
        java.util.regex.Pattern.matches(<pattern>, <String>) ; (<any> == null) ; (<char> != <char>)
        new StringTokenizer(<String>).hasMoreTokens() ; <$List>.iterator().hasNext()
    """,
    "char": """
        <$String>.charAt(0) ; Character.valueOf(<char>) ; new Character(<char>)
    """,
    "array": """
        <$String>.split(<separator>) ; <$String>.split(<separator>, <int>) ; <$String>.split(b)
        (new String[] {<String>, <String>}) ; java.util.regex.Pattern.compile(<separator>).split(a)
    """,
    "List": """
        new ArrayList() ; new ArrayList() ; new Vector() ; new ArrayList(<$List>) ; xss.get(0)
        Arrays.asList(<array>) ; new LinkedList(new LinkedHashSet(<$List>)) ; <$List>
    """,
    "StringBuffer": """
        new StringBuffer() ; new StringBuffer(<String>) ; <$StringBuffer>.append(<any>)
    """,
}
_TEMPLATES = {
    kind: [part for line in table.strip().splitlines() for part in line.strip().split(" ; ")]
    for kind, table in _EXPRESSIONS.items()
}
_LITERALS = {
    "text": [quoted(value) for value in ["", "a", "b", "ab", "aa", ",", " ", "/", "é", "😀", "\n"]],
    "separator": [quoted(value) for value in _SEPARATORS],
    "char": ["'a'", "','", "' '", "'é'"],
    "int": ["0", "0", "1", "1", "2", "3"],
    "long": ["3L", "4000000000L"],
    "double": ["0.5", "2.0", "0.1", "0.0", "1e6"],
    "boolean": ["true", "false"],
    "array": ['a.split(",")'],
    "List": ["xs"],
    "StringBuffer": ["new StringBuffer()"],
}
_LITERALS["String"] = _LITERALS["text"]
_STATEMENTS = [
    *["<$String> += <any>;", "<$String> = <String>;", "<$int> += <int>;", "<$int>++;"] * 2,
    *["<$List>.add(<String>);", "<$StringBuffer>.append(<any>);"] * 3,
    *["<$List>.addAll(<List>);", "<$boolean> = <boolean>;", "<$double> *= <int>;"],
    *["<$any> = <any>;", 'if (<boolean>) throw new Exception("no");'],
]
_OTHER_TYPES = {
    "String": ["CharSequence", "final String"],
    "int": ["Integer", "long", "double"],
    "long": ["Long", "int"],
    "double": ["Double", "int"],
    "boolean": ["Boolean"],
    "List": ["Collection", "ArrayList"],
}
_SCALARS = ["String", "String", "int", "int", "boolean", "long", "double"]


class Script:
    def __init__(self, random):
        self.random = random
        self.variables = [("String", "a"), ("String", "b"), ("List", "xs")]
        self.methods = []
        self.count = 0

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, share):
        return self.random.random() < share

    def fill(self, template, depth=2):
        head, opened, rest = template.partition("<")
        kind, closed, tail = rest.partition(">")
        if not closed or not kind.lstrip("$").isalpha():
            return head + opened + (self.fill(rest, depth) if rest else "")
        part = self.variable(kind[1:]) if kind[0] == "$" else self.expression(kind, depth)
        return head + part + self.fill(tail, depth)

    def variable(self, kind):
        names = [name for known, name in self.variables if kind in (known, "any")]
        if not names:
            raise LookupError(kind)
        return self.pick(*names, *names[-2:] * 2)

    def expression(self, kind, depth=2):
        if kind == "pattern":
            return quoted(pattern(self.random, 1))
        if kind == "any" or self.chance(0.004):
            kind = self.pick(*_SCALARS, "char")
        try:
            if depth and kind in _TEMPLATES and self.chance(0.7):
                if (calls := [c for k, c in self.methods if k == kind]) and self.chance(0.3):
                    return self.fill(self.pick(*calls), depth - 1)
                return self.fill(self.pick(*_TEMPLATES[kind]), depth - 1)
            return self.variable(kind) if self.chance(0.7) else self.pick(*_LITERALS[kind])
        except LookupError:
            return self.pick(*_LITERALS[kind])

    def name(self):
        self.count += 1
        return self.pick("i", "v1", "a") if self.chance(0.03) else f"v{self.count}"

    def declare(self, kind, value):
        name = self.name()
        self.variables.append((kind, name))
        own = "String[]" if kind == "array" else kind
        written = self.pick(*["", own] * 5, "Object", *_OTHER_TYPES.get(kind, []))
        return (
            f"{written} {name};"
            if written and self.chance(0.04)
            else f"{written} {name} = {value};"
        )

    @contextmanager
    def scope(self, *variables):
        outer = list(self.variables)
        self.variables += variables
        yield
        if self.chance(0.9):
            self.variables = outer

    def block(self, depth, jumps, most=3):
        with self.scope():
            parts = [self.statement(depth, jumps) for _ in range(self.random.randint(1, most))]
        return "{ " + " ".join(parts) + " }"

    def statement(self, depth, jumps):
        try:
            match self.random.randrange(12 if depth else 7):
                case 0 | 1:
                    kind = self.pick(*_SCALARS, "array", "List", "StringBuffer")
                    return self.declare(kind, self.expression(kind))
                case 2 if self.chance(0.5):
                    return self.fill(f"if (<boolean>) {self.pick(*jumps)}")
                case 7 if self.chance(0.3):
                    body, handler = (self.block(depth - 1, jumps) for _ in range(2))
                    return f"try {body} catch (Exception e) {handler}"
                case 7 | 8 | 9:
                    head = self.fill("if (<boolean>) ") + self.block(depth - 1, jumps)
                    return head + self.pick("", " else " + self.block(depth - 1, jumps))
                case 10 | 11:
                    jumps = ["continue;"] * 6 + ["break;"]
                    return self.loop(self.variable("List"), lambda _: self.block(depth - 1, jumps))
            return self.fill(self.pick(*_STATEMENTS))
        except LookupError:
            return self.statement(depth, jumps)

    def loop(self, items, body, kind="String"):
        """A loop in one of the forms that people write. `body` takes tests of the position."""
        self.count += 1
        i, item = f"i{self.count}", f"e{self.count}"
        counter, cursor, typed = (self.pick("", f"{name} ") for name in ("int", "Iterator", kind))
        size, take = f"{items}.size()", f"{typed}{item} = {self.pick('', f'({kind}) ')}"
        by_index, by_cursor = f"{take}{items}.get({i});", f"{take}{i}.next();"
        places = [
            f"{i} > 0",
            f"{i} != 0",
            f"{i} < {size} - 1",
            f"{i} + 1 < {size}",
            f"{i} % 2 == 0",
        ]
        start = f"for ({counter}{i} ="
        head, tests = self.pick(
            *[
                (f"for ({typed}{item} : {items}) {{", []),
                (f"{start} 0; {i} < {size}; {i}++) {{ {by_index}", places),
                (f"{start} 0; {size} > {i}; {i} += 1) {{ {by_index}", places),
                (f"for ({cursor}{i} = {items}.iterator(); {i}.hasNext();) {{ {by_cursor}", None),
                (f"{cursor}{i} = {items}.iterator(); while ({i}.hasNext()) {{ {by_cursor}", None),
                (f"{counter}{i} = 0; while ({i} < {size}) {{ {take}{items}.get({i}++);", places),
            ]
            * 3,
            (f"{start} 1; {i} < {size}; {i}++) {{ {by_index}", places),
            (f"{start} 0; {i} <= {size}; ++{i}) {{ {by_index}", places),
            (f"{start} 0; {i} < {size}; {i} = {i} + 2) {{ {by_index}", places),
            (f"{start} {size} - 1; {i} >= 0; {i}--) {{ {by_index}", places),
            (f"{start} 0; {i} < 2; {i}++) {{ {by_index}", places),
        )
        # The body may not reach the list: it could grow it for ever.
        hidden = [variable for variable in self.variables if variable[0] == "List"]
        self.variables = [v for v in self.variables if v not in hidden or v[1] != items]
        with self.scope((kind, item)):
            return f"{head} {body([f'{i}.hasNext()'] if tests is None else tests)} }}"

    def method(self):
        kind, name = self.pick("String", "int", "boolean"), f"f{len(self.methods)}"
        typed = self.chance(0.5)
        with self.scope(("String", "p"), ("int", "q")):
            parts = [self.statement(1, [f"return <{kind}>;"]), self.fill(f"return <{kind}>;")]
        self.methods.append((kind, f"{name}(<String>, <int>)"))
        head = f"{kind} {name}(String p, int q)" if typed else f"{name}(p, q)"
        return f"{head} {{ {' '.join(parts)} }}"


def general_script(random):
    """Any mix of statements, and the depths of its outputs."""
    script = Script(random)
    lines = ['out = "";']
    script.variables.append(("String", "out"))
    for kind in random.sample(["int", "List", "StringBuffer", "boolean", "double"], 2):
        lines.append(script.declare(kind, script.expression(kind, 1)))
    lines += [script.method() for _ in range(script.pick(0, 0, 0, 1, 2))]
    lines += [script.statement(2, ["return;"]) for _ in range(random.randint(0, 3))]
    shown = [name for kind, name in script.variables if kind != "array" and script.chance(0.7)]
    lines.append("out = " + ' + "|" + '.join(["out", *shown, script.expression("any", 3)]) + ";")
    return "\n".join(lines), {"out": 0}


def _array_copy(script):
    size = script.pick(*["out.size()"] * 4, "out.size() + 1", "2")
    bound = script.pick("copy.length", "copy.length", "out.size()", "copy.length - 1")
    place = script.pick(*["k"] * 5, "0", "k + 1")
    item = script.fill(script.pick("out.get(k)", "out.get(k).substring(<int>)", "copy[0] + k"))
    return (
        f"String[] copy = new String[{size}]; for (k = 0; k < {bound}; k++) copy[{place}] = {item};"
        + script.pick("", "out = Arrays.asList(copy);", "out = Arrays.asList(copy);")
    )


def list_script(random):
    """A stock list script, often with an edit that must not be taken for the original."""
    script = Script(random)
    script.variables = [("String", "b")]
    pick, fill = script.pick, script.fill
    merges = script.chance(0.35)

    def body(places):
        item = script.variables[-1][1]
        value = pick(item, item, item, fill("<String>"))
        add = pick(f"sb.append({value});", f"out += {value};") if merges else f"out.add({value});"
        place = pick(*places, *places, "!first", fill("<boolean>"))
        mark = add.replace(f"({value});", "(b);").replace(f"= {value};", "= b;")
        forms = (
            [f"{add} if ({place}) {mark}", f"if ({place}) {mark} {add}", f"{mark} {add}"]
            if merges
            else [
                add,
                fill(f"if (<boolean>) {add}"),
                fill(f"if (<boolean>) continue; {add}"),
                fill(f"if (<boolean>) {{ {add} }} else {{ out.add(<String>); {add} }}"),
                f"if (!out.contains({item})) {add}",
                f"if (out.contains({value}) == false) {{ {add} }}",
                f"if ({place}) {add}",
                f'for (String p : {item}.split(",")) out.add(p);',
            ]
        )
        edits = [script.statement(1, ["continue;", "break;"]), "b = b + 1;", "first = true;"]
        return f"{pick(*forms)} first = false; {pick(*edits, *[''] * 9)}"

    if script.chance(0.3):
        loops = script.loop("xss", lambda _: script.loop(script.variables[-1][1], body), "List")
    else:
        loops = script.loop("xs", body)
    start = 'out = ""; sb = new StringBuilder();' if merges else "List out = new ArrayList();"
    before = pick(*[""] * 8, "Integer.parseInt(n);", "out += a;" if merges else "out.add(a);")
    end = "out += sb.toString();" if merges else pick("", "", "", _array_copy(script))
    return f"{start} first = true; {before}\n{loops}\n{end}", {"out": 0 if merges else 1}
