"""What a script that the compiler declined may touch. Whatever is unknown may touch everything."""

from ppl.beanshell import syntax as s
from ppl.beanshell.python.imports import Imports
from ppl.beanshell.python.types import Declined
from ppl.runtime.activities.base import Effect

EVERYTHING = Effect.READS | Effect.WRITES | Effect.NETWORK | Effect.PROCESS

_CALM_PACKAGES = ("java.util.regex.", "java.math.", "java.text.")
_CALM_CLASSES = {
    *("Object", "String", "StringBuffer", "StringBuilder", "CharSequence", "Math", "StrictMath"),
    *("Number", "Byte", "Short", "Integer", "Long", "Float", "Double", "Boolean", "Character"),
    *("Collection", "Collections", "Arrays", "Iterable", "Iterator", "ListIterator", "Enumeration"),
    *("List", "ArrayList", "LinkedList", "Vector", "Stack", "Queue", "Deque", "ArrayDeque"),
    *("Set", "HashSet", "LinkedHashSet", "TreeSet", "SortedSet", "BitSet", "StringTokenizer"),
    *("Map", "HashMap", "LinkedHashMap", "TreeMap", "SortedMap", "Hashtable", "Throwable"),
    *("StringReader", "StringWriter", "BufferedReader", "URLEncoder", "URLDecoder", "Locale"),
}
_READING_CLASSES = {"Date", "Calendar", "GregorianCalendar", "TimeZone", "Random", "UUID"}
_READING_METHODS = {"random", "shuffle", "getInteger", "getLong", "getBoolean", "hashCode", "parse"}
_MEMBERS = {
    **dict.fromkeys(["System.out", "System.err", "Thread.sleep"], Effect.NONE),
    **dict.fromkeys(["System.lineSeparator", "System.arraycopy"], Effect.NONE),
    **dict.fromkeys(["System.currentTimeMillis", "System.nanoTime"], Effect.READS),
    **dict.fromkeys(["System.getProperty", "System.getenv"], Effect.READS),
}
# Ways from any object to any class.
_REFLECTIVE = {"getClass", "class", "this", "super", "global", "bsh"}


def possible_effects(program: s.Program, has_jars: bool) -> Effect:
    if has_jars:
        return EVERYTHING
    nodes = list(s.walk(program))
    methods = {"print"} | {node.name for node in nodes if isinstance(node, s.Method)}
    imports = Imports(has_jars=False)
    effects = Effect.NONE
    qualified: set[int] = set()
    try:
        for node in nodes:
            match node:
                case s.Unsupported() | s.Call(None) if getattr(node, "name", None) not in methods:
                    return EVERYTHING
                case s.Name(name) | s.Field(_, name) | s.Call(_, name) if name in _REFLECTIVE:
                    return EVERYTHING
                case s.Import():
                    imports.add(node)
                case s.Type(name) if name not in (*s.PRIMITIVES, "void"):
                    effects |= _of_name(name, imports, is_class=True)
                case s.Name() | s.Field() | s.Call() if id(node) not in qualified:
                    if isinstance(node, s.Call) and node.name in _READING_METHODS:
                        effects |= Effect.READS
                    whole = (
                        s.Field(node.target, node.name)
                        if isinstance(node, s.Call) and node.target
                        else node
                    )
                    if dotted := s.dotted(whole):
                        qualified.update(map(id, s.walk(whole)))
                        effects |= _of_name(dotted, imports)
    except Declined:
        return EVERYTHING
    return effects


def _of_name(dotted: str, imports: Imports, is_class: bool = False) -> Effect:
    first, *rest = dotted.split(".")
    parts = [*(imports.lookup(first) or first).split("."), *rest]
    position = next((at for at, part in enumerate(parts) if part[0].isupper()), None)
    if not position:
        # A variable with a field or a method, or else a class whose name is in lower case.
        is_variable = len(parts) <= 2 and not (is_class and position is None)
        return Effect.NONE if is_variable else EVERYTHING
    name, full = parts[position], ".".join(parts)
    if parts[0] != "java":
        return EVERYTHING
    if name in _CALM_CLASSES or name.endswith("Exception") or full.startswith(_CALM_PACKAGES):
        return Effect.NONE
    if name in _READING_CLASSES:
        return Effect.READS
    return _MEMBERS.get(".".join(parts[position : position + 2]), EVERYTHING)
