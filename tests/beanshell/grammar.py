"""Random scripts. Most are well typed, some are not, and every one ends."""

import random
import re

from ppl.runtime.activities.base import Port

INPUTS = (Port("a"), Port("b"), Port("xs", 1))
OUTPUTS = (Port("out"), Port("s"), Port("i"), Port("v"), Port("l", 1))

TEXTS = (
    *("", "", " ", "a", "b", "abc", "a,b,,c,", " x y\t", "12", "-7", "+5", "007", "2147483648"),
    *("3.5", "1e3", "NaN", "true", "TRUE", "Aa", "BB", "one\ntwo\r\n", "a.b$1\\", "<p>b</p>"),
    *("é", "ß", "İı", "ΟΔΟΣ", "aΣ-1", "٣٤", "Ａ", "\xa0a\u2003", "😀", "a😀b", "𐐀𐐨", "😀,é"),
)

# <X> is a choice among the rules for X. The rules before "..." are the leaves.
_RULES = r"""
S: a | b | s | t | "" | "a" | "," | " " | "é" | "\ud83d\ude00" | "1" | "b\n" | ... | (<S> + <ANY>)
  | (<ANY> + <S>) | (<S> + <S> + <S>) | <S>.trim() | <S>.strip() | <S>.toUpperCase()
  | <S>.toLowerCase() | <S>.substring(<N>) | <S>.substring(<N>, <N>) | <S>.concat(<S>)
  | <S>.replace(<S>, <S>) | <S>.replace(<C>, <C>) | <S>.replaceAll(<RE>, <BY>) | <S>.repeat(<K>)
  | <S>.replaceFirst(<RE>, <BY>) | <A>[<N>] | (String) <L>.get(<N>) | String.valueOf(<ANY>)
  | <SB>.toString() | <SB>.substring(<N>) | <L>.toString() | (<B> ? <S> : <S>) | (t = <S>)
  | Integer.toString(<I>) | Integer.toString(<I>, <K>) | Integer.toHexString(<I>) | f(<S>)
  | Long.toHexString(<J>) | Double.toString(<D>) | Arrays.toString(<A>) | String.join(<S>, <L>)
  | new String(<S>.toCharArray()) | new String(<S>.getBytes("UTF-8"), "ISO-8859-1")
  | String.format(<FS>, new Object[] {<ANY>, <ANY>}) | String.format(<FD>, new Object[] {<D>})
  | String.format(<FI>, new Object[] {<I>}) | new StringTokenizer(<S>, <S>).nextToken()
  | new Scanner(<S>).nextLine() | new Scanner(<S>).next() | <M>.toString() | <Q>.toString()
RE: "," | "\\s+" | "a*" | "(.)\\1" | "[^a-z]" | "" | "." | "\\b" | "(a)|b" | "$" | <S>
BY: "" | "-" | "$0$0" | "[$1]" | <S>
FS: "%s|%S" | "%5s%-4.1s" | "%2$s%b%%" | "%s%n%s%s"
FD: "%f" | "%.2f" | "%,012.1f" | "%+.0f" | "%e" | "%10.3E"
FI: "%d" | "%05d" | "%,d" | "%x" | "%-6X|" | "% d" | "%f"
K: 0 | 1 | 2 | 3 | -1 | 16
N: 0 | 0 | 1 | 1 | 2 | -1 | ... | 0 | 1 | <I> | <S>.length() - 1
I: i | n | 0 | 1 | 2 | 7 | -3 | 65 | 100000 | 2147483647 | Integer.MIN_VALUE | 0x7f | 010 | ...
  | (<I> <OP> <I>) | (<I> <OP> <I>) | (<I> <BIT> <I>) | (<C> <OP> <I>) | -(<I>) | ~<I> | i++ | --i
  | n-- | (i += <I>) | (n = <I>) | (int) <NUM> | (byte) <NUM> | (short) <I> | <S>.length()
  | <S>.indexOf(<S>) | <S>.indexOf(<C>) | <S>.indexOf(<S>, <N>) | <S>.lastIndexOf(<S>, <N>)
  | <S>.lastIndexOf(<C>) | <S>.indexOf(<I>, <N>) | <S>.compareTo(<S>) | <S>.hashCode()
  | <S>.compareToIgnoreCase(<S>) | Integer.parseInt(<S>) | Integer.parseInt(<S>, <K>) | g(<I>)
  | <L>.size() | <L>.indexOf(<ANY>) | <L>.lastIndexOf(<S>) | <A>.length | <SB>.length()
  | Math.abs(<I>) | Math.max(<I>, <I>) | Math.round(<F>) | Math.floorMod(<I>, <I>) | ns[<N>]
  | ns[<N>]++ | <W>.intValue() | <W>.hashCode() | <M>.size() | (<B> ? <I> : <I>)
  | <S>.getBytes()[<N>] | new Random(<J>).nextInt(<I>) | new StringTokenizer(<S>).countTokens()
J: j | 1L | 4294967297L | Long.MAX_VALUE | -5L | ... | (<J> <OP> <I>) | (<I> <BIT> <J>) | j++
  | (<J> <OP> <J>) | (long) <NUM> | Long.parseLong(<S>) | Math.round(<D>) | <W>.longValue()
D: d | 0.0 | 0.1 | 2.5 | -0.5 | 1e7 | 2e23 | 2.675 | 1e-4 | 1e308 | ... | (<D> <OP> <NUM>)
  | (<NUM> <OP> <D>) | -(<D>) | (double) <NUM> | Double.parseDouble(<S>) | Math.floor(<D>)
  | Math.ceil(<D>) | Math.rint(<D>) | Math.sqrt(<NUM>) | Math.min(<D>, <NUM>) | Math.abs(<D>)
  | Math.signum(<D>) | <W>.doubleValue() | new Random(<I>).nextDouble()
F: 1.1f | 3f | 16777216f | 1e-3f | ... | (<F> <OP> <I>) | (<F> <OP> <F>) | (<J> <OP> <F>)
  | (float) <NUM> | Float.parseFloat(<S>) | Math.max(<F>, <I>) | <W>.floatValue()
C: c | 'a' | ',' | '0' | 'é' | '\n' | ... | <S>.charAt(<N>) | (char) <NUM> | c++ | <SB>.charAt(<N>)
  | Character.toUpperCase(<C>) | Character.toLowerCase(<C>) | <S>.toCharArray()[<N>]
W: new Integer(1) | Long.valueOf(1) | new Double(1) | ... | Integer.valueOf(<I>) | new Long(<J>)
  | Double.valueOf(<D>) | new Float(<F>) | Integer.valueOf(<S>) | Double.valueOf(<S>)
NUM: <I> | <I> | <J> | <D> | <F> | <C> | <W>
B: p | true | false | v == null | u == void | v != void | ... | (<NUM> <CMP> <NUM>) | !<B>
  | (<I> <CMP> <I>) | (<B> && <B>) | (<B> || <B>) | (<B> == <B>) | <S>.equals(<ANY>) | (p = <B>)
  | <S>.equalsIgnoreCase(<S>) | <S>.contains(<S>) | <S>.startsWith(<S>) | <S>.endsWith(<S>)
  | <S>.startsWith(<S>, <N>) | <S>.isEmpty() | <S>.isBlank() | <S>.matches(<RE>) | <L>.isEmpty()
  | <L>.contains(<ANY>) | <L>.equals(<L>) | <L>.containsAll(<L>) | <Q>.contains(<S>)
  | <Q>.equals(<Q>) | <M>.containsKey(<ANY>) | <M>.containsValue(<ANY>) | (<ANY> instanceof <CLASS>)
  | <W>.equals(<ANY>) | (v instanceof <CLASS>) | (<ANY> == null) | (<ANY> != <I>)
  | Boolean.parseBoolean(<S>) | Boolean.valueOf(<S>) | Character.isLetter(<C>)
  | Character.isDigit(<C>) | q.add(<S>) | Character.isUpperCase(<C>) | Character.isWhitespace(<C>)
  | l.remove(<S>) | (<B> == false)
A: r | new String[] {"x", "y"} | ... | <S>.split(<RE>) | <S>.split(<RE>, <K>) | new String[<K>]
  | (String[]) xs.toArray(new String[<K>]) | new String[] {<S>, null}
L: l | l | xs | ... | new ArrayList(<L>) | new Vector(<Q>) | Arrays.asList(<A>)
  | new LinkedList(<L>) | <L>.subList(<N>, <N>) | new ArrayList(<M>.values())
Q: q | ... | new HashSet(<L>) | new TreeSet(xs) | new LinkedHashSet(<L>) | <M>.keySet()
M: m | ... | m | new HashMap(m) | new LinkedHashMap(m) | new Hashtable(m)
SB: sb | ... | new StringBuffer(<S>) | <SB>.append(<ANY>) | <SB>.append(<S>) | <SB>.reverse()
  | <SB>.insert(<N>, <S>) | <SB>.deleteCharAt(<N>) | <SB>.delete(<N>, <N>)
  | <SB>.replace(<N>, <N>, <S>)
ANY: <S> | <S> | <I> | <NUM> | <B> | v | null | ... | <S> | <I> | <NUM> | <L> | <SB> | m.get(<ANY>)
  | l.get(<N>) | (<B> ? <ANY> : <ANY>) | (<TYPE>) (<ANY>) | (<NUM> <OP> <NUM>) | h(<ANY>) | w
OP: + | + | - | * | / | %
BIT: & | ^ | << | >> | >>> | @bitwise_or
CMP: < | > | <= | >= | == | !=
CLASS: String | Integer | Number | List | Object | Character | Boolean | Double | CharSequence
TYPE: <CLASS> | int | long | double | char | boolean | String | float
VAR: s | t | i | n | v | w | u | d | c | j
CATCH: e | Exception e | RuntimeException e | NumberFormatException e | IndexOutOfBoundsException e
SEEN: "!" | "!" | e.toString().split(":")[0] | e.getMessage()
DO: out += <ANY>; | out += <ANY>; | out = out + <S> + "|"; | s = <S>; | s += <ANY>; | t = <S>;
  | i = <I>; | n <OP>= <I>; | i++; | j <OP>= <I>; | d <OP>= <NUM>; | d = <NUM>; | c = <C>;
  | p = <B>; | v = <ANY>; | w = <ANY>; | u = <S>; | <VAR> = <ANY>; | <VAR> += <ANY>; | <VAR>++;
  | r = <A>; | l.add(<S>); | l.add(<ANY>); | l.add(<N>, <S>); | <L>.remove(<N>);
  | <L>.set(<N>, <S>); | <L>.addAll(xs); | <L>.clear(); | <L>.removeAll(<Q>);
  | Collections.sort(xs); | l = <L>; | Collections.reverse(<L>); | m.put(<S>, <ANY>);
  | m.put(<I>, <S>); | m.remove(<S>); | q.add(<S>); | q.remove(<S>); | q.addAll(xs);
  | q.retainAll(<L>); | m.putAll(<M>); | r[<N>] = <S>; | k(); | ns[<N>] <OP>= <I>;
  | ns[<N>] = <NUM>; | sb.append(<ANY>); | sb.setLength(<K>); | out += <VAR>; | ... | <DO> | <DO>
  | <DO> | <IF> | <IF> | <IF> | <LOOP> | <LOOP> | <TRY> | <TRY> | { <BLOCK> }
  | { <TYPE> <VAR> = <ANY>; <BLOCK> } | { String t = <S>; <BLOCK> } | { int n; <BLOCK> }
  | switch (<I>) { case 0: <DO> case 1: <DO> break; default: <DO> case 2: <JUMP> }
  | switch (<S>) { case "a": <DO> <JUMP> case "": <DO> }
IF: if (<B>) <DO> | if (<B>) { <BLOCK> } else { <BLOCK> } | if (<B>) <JUMP> | if (<ANY>) <DO>
  | if (<B>) { <DO> } else if (<B>) { <DO> } else <DO> | if (v != null) out += v.toString();
JUMP: break; | continue; | continue; | return; | throw new IllegalStateException(<S>);
LOOP: for (int x# = 0; x# < <K>; x#++) { out += x#; <BLOCK> } | for (String t : <L>) { <BOUND> }
  | for (x# = 0; x# < r.length; x#++) { t = r[x#]; <BOUND> } | for (v : <L>) { <BOUND> }
  | for (w : <S>) { <BOUND> } | for (int n : ns) { <BLOCK> } | for (t : <A>) { <BLOCK> }
  | for (int x# = 3; x# > 0; x#--) <DO> | { int x# = 0; while (x#++ < 3 && <B>) { <BLOCK> } }
  | { int x# = 0; do { x#++; <BLOCK> } while (x# < 2); } | for (Object v : <Q>) { <BOUND> }
  | for (x# = <L>.iterator(); x#.hasNext();) { v = x#.next(); if (<B>) x#.remove(); <BOUND> }
  | for (x# : m.entrySet()) { out += x#.getKey() + "=" + x#.getValue(); <BOUND> }
BOUND: if (++rounds > 20) break; <BLOCK>
TRY: try { <BLOCK> } catch (<CATCH>) { out += <SEEN>; } | try { <BLOCK> } finally { <DO> }
  | try { <BLOCK> } catch (<CATCH>) { <DO> } catch (e) { out += "?"; } finally { out += "."; }
BLOCK: <DO> | <DO> <DO> | <DO> <DO> <DO>
X: x | x | y | z
VALUE: 1 | 2L | 1.5 | 'c' | "s" | a | null | a.length() | "" + <X> | <X> | ++rounds | l.size()
TEST: a.isEmpty() | b.length() > 1 | rounds % 2 == 0 | <X> == void | <X> != null | l.isEmpty()
  | <X> instanceof String | xs.size() > 1 | (<X> != void && <X> != null)
STEP: <X> = <VALUE>; | <X> = <VALUE>; | <SHOW> | <SHOW> | <SHOW> | rounds++; | l.add(<VALUE>);
  | if (<TEST>) <X> += <VALUE>; | <CALL> | <CALL> | l = new ArrayList(xs); | out += b.charAt(1);
  | ... | if (<TEST>) { <STEPS> } | if (<TEST>) { <STEPS> } else { <STEPS> } | if (<TEST>) <LEAVE>
  | for (int n# = 0; n# < 3; n#++) { <STEPS> } | for (n# : xs) { <STEPS> } | { <OWN> <STEPS> }
  | for (<X> : b.split(",")) { <STEPS> } | for (Object <X> : l) { if (++rounds > 9) break; <STEPS> }
  | while (rounds++ < 4) { <STEPS> } | try { <STEPS> } catch (e) { <STEPS> }
  | try { <STEPS> } catch (<X>) { out += "!"; } finally { <SHOW> }
STEPS: <STEP> | <STEP> <STEP> | <STEP> <STEP> <STEP>
SHOW: out += "," + <X>;
OWN: String <X> = "t"; | int <X>; | Object <X> = <VALUE>; | double <X> = 2;
CALL: first(); | second(<VALUE>); | out += "=" + second(<VALUE>);
LEAVE: break; | continue; | return; | return <VALUE>;
SAFE: try { <DO> } catch (e) { out += <SEEN>; }
"""
_START = {
    "s": ("s = a;", 'String s = "";'),
    "t": ("t = b;", "String t = b;"),
    "i": ("i = 1;", "int i = a.length();"),
    "n": ("n = 0;", "int n = 2;"),
    "j": ("j = 3L;", "long j = 3;"),
    "d": ("d = 1.5;", "double d = 1;"),
    "c": ("c = 'c';", "char c = 'c';"),
    "p": ("p = true;", "boolean p;"),
    "v": ("v = null;", 'v = "v";', "Object v = 1;"),
    "w": ("w = 2;", "w = b;"),
    "r": ('r = a.split(",");', 'String[] r = {"p", b};'),
    "ns": ("int[] ns = {1, 2, 3};", "ns = new int[2];"),
    "l": ("l = new ArrayList(xs);", "List l = new ArrayList();", "l = new Vector(xs);"),
    "q": ("q = new HashSet();", "Set q = new LinkedHashSet();", "q = new HashSet(2);"),
    "m": ("m = new HashMap();", "Map m = new Hashtable();", "m = new LinkedHashMap();"),
    "sb": ("sb = new StringBuffer();", "StringBuilder sb = new StringBuilder(b);"),
    "rounds": ("rounds = 0;",),
}
_METHODS = {
    "f": ("f(x) { x + t; }", "String f(String t) { own = t + i++; return own; }"),
    "g": (
        "int g(int x) { if (x > 0 && x < 9) return x * g(x - 1); return n; }",
        "g(x) { total = x; for (y = 0; y < 2; y++) total += y; n = total; return total; }",
    ),
    "h": ("h(x) { if (x == null) return; return x; }", "Object h(Object x) { return x; }"),
    "k": ("void k() { u = s; s += 1; }", 'k() { String s = "k"; out += s + v; v = i; }'),
}


def _read_rules():
    rules = {}
    for name, text in re.findall(r"(?m)^(\w+):(.*(?:\n .*)*)", _RULES):
        choices = [choice.strip() for choice in re.split(r"\s\|\s", text)]
        leaves = choices[: choices.index("...")] if "..." in choices else choices
        rules[name] = leaves, [choice for choice in choices if choice != "..."]
    return rules


RULES = _read_rules()


def expand(chance, name, depth):
    leaves, choices = RULES[name]
    text = chance.choice(choices if depth > 0 and chance.random() < 0.85 else leaves)
    text = text.replace("#", str(chance.randrange(1000)))
    step = leaves is not choices and len(leaves) < len(choices)

    def part(found):
        # An expression gets a depth of its own, however deep its statement is.
        starts_expression = name in _STATEMENTS and found[1] not in _STATEMENTS
        code = expand(chance, found[1], chance.randrange(3) if starts_expression else depth - step)
        is_receiver = found.string[found.end() : found.end() + 1] in (".", "[")
        return f"({code})" if is_receiver and code.startswith(("(", "new String[")) else code

    return re.sub(r"<([A-Z]+)>", part, text)


_STATEMENTS = {"DO", "IF", "JUMP", "LOOP", "BOUND", "TRY", "BLOCK", "SAFE", "STEP", "STEPS"}


def case(seed, rows=5):
    """A script, and rows of values for INPUTS."""
    chance = random.Random(seed)
    kind = chance.choice(["DO", "DO", "SAFE"])
    body = "\n".join(expand(chance, kind, chance.randrange(4)) for _ in range(chance.randint(1, 4)))
    methods = [chance.choice(forms) for name, forms in _METHODS.items() if f"{name}(" in body]
    words = set(re.findall(r"\w+", " ".join([body, *methods])))
    start = [chance.choice(forms) for name, forms in _START.items() if name in words]
    shown = [f"out += {name};" for name in ("m", "q", "sb", "n", "d") if name in words]
    text = "\n".join(['out = "";', *start, *methods, body, *shown])
    return text, [_row(chance) for _ in range(rows)]


def flow_case(seed, rows=5):
    """Like `case`, but about which variable a name means and which classes it can hold."""
    chance = random.Random(seed)

    def part(name, depth):
        return expand(chance, name, depth)

    # Neither method may call itself.
    first, second = (part("STEPS", 1).replace("second(", "(") for _ in range(2))
    first = first.replace("first();", "rounds++;")
    lines = [
        'out = ""; rounds = 0; l = new ArrayList();',
        *(part(name, 0) for name in chance.choices(["OWN", "SHOW"], k=chance.randrange(2))),
        f"first() {{ {part('OWN', 0) * (chance.random() < 0.3)} {first} }}",
        f"second({part('X', 0)}) {{ {second} }}",
        *(part("STEP", chance.randint(1, 3)) for _ in range(chance.randint(1, 3))),
        'out += "|" + x + y + z;',
    ]
    return "\n".join(lines), [_row(chance) for _ in range(rows)]


def _row(chance):
    return *chance.choices(TEXTS, k=2), chance.choices(TEXTS, k=chance.randrange(5))
