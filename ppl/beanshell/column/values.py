"""What a variable holds while a script is run on expressions in place of data."""

import enum

from ppl.beanshell.column import terms
from ppl.runtime.frozen import Frozen
from ppl.runtime.kernels.tree import Expr

# A variable, as its scope's serial number and its name, or the state of an object, without a name.
type Cell = tuple[int, str]

BOXES = {
    "int": "Integer",
    "long": "Long",
    "double": "Double",
    "boolean": "Boolean",
    "char": "Character",
}
_PRIMITIVE_OF = {box: primitive for primitive, box in BOXES.items()}
NUMBERS = ("int", "long", "double")  # each widens to the next
LISTS = ("ArrayList", "LinkedList", "Vector")
BUFFERS = ("StringBuffer", "StringBuilder")
ORDERED_SET = "LinkedHashSet"
ARRAY = "array"
# What `Arrays.asList` gives.
FIXED_LIST = "AbstractList"


class Type(Frozen):
    name: str
    # Of a collection or an array. None for as long as nothing was put in.
    item: Type | None = None

    @property
    def primitive(self) -> str:
        """The name, or for a box that of its content."""
        return _PRIMITIVE_OF.get(self.name, self.name)

    @property
    def boxed(self) -> Type:
        return self.replace(name=BOXES.get(self.name, self.name))

    @property
    def is_collection(self) -> bool:
        return self.name in (*LISTS, FIXED_LIST, ORDERED_SET)

    @property
    def has_items(self) -> bool:
        return self.is_collection or self.name == ARRAY

    @property
    def extension(self) -> str:
        """The function that adds to a value of this type, if there is one."""
        if self.has_items:
            return "chain"
        if self.name in ("String", *BUFFERS):
            return "concat"
        return "add" if self.primitive == "int" else ""

    def unify(self, other: Type) -> Type | None:
        if self.name == other.name and None in (self.item, other.item):
            return self if self.item else other
        return self if self == other else None


STRING, INT, LONG, DOUBLE = Type("String"), Type("int"), Type("long"), Type("double")
BOOLEAN, CHAR, PATTERN = Type("boolean"), Type("char"), Type("Pattern")
TEXTS = Type(ARRAY, STRING)


class Term(Frozen):
    """A value that cannot change. A char is a text of length one, a Pattern its source."""

    expr: Expr
    type: Type


class Reference(Frozen):
    """A collection, a buffer or a new array. Its cell holds a `Term`."""

    cell: Cell
    # Of an array, which keeps it whatever is stored.
    length: Expr | None = None


class Cursor(Frozen):
    """An iterator or a tokeniser. Its cell holds the number of items taken."""

    cell: Cell
    kind: str
    source: Value
    # The source's items when the iterator was made.
    items: Term


class Matcher(Frozen):
    """Its cell names the kernel for groups of the one search made so far, or is null."""

    cell: Cell
    pattern: Expr
    text: Expr


class Absent(enum.Enum):
    VOID = "void"
    NULL = "null"


class Choice(Frozen):
    """One of two values that have no type in common."""

    test: Expr
    then: Value
    otherwise: Value


class Unknown(Frozen):
    """A value that no formula gives. The script is declined only if it needs the value."""

    reason: str


type Value = Term | Reference | Cursor | Matcher | Absent | Choice | Unknown
type Cells = dict[Cell, Value]


def merge(test: Expr, then: Value, otherwise: Value) -> Value:
    if then is otherwise or isinstance(then, Unknown):
        return then
    if isinstance(otherwise, Unknown):
        return otherwise
    both_terms = isinstance(then, Term) and isinstance(otherwise, Term)
    if not isinstance(then, Choice) and not both_terms and then == otherwise:
        return then
    match then, otherwise:
        case Term(first, first_type), Term(second, second_type):
            if common := first_type.unify(second_type):
                return Term(terms.choose(test, first, second, common.extension), common)
    return Choice(test, then, otherwise)


def merge_cells(test: Expr, then: Cells, otherwise: Cells) -> Cells:
    merged = {**otherwise, **then}
    for cell in merged:
        # An object that only one side made cannot be reached from the other.
        missing = Absent.VOID if cell[1] else merged[cell]
        merged[cell] = merge(test, then.get(cell, missing), otherwise.get(cell, missing))
    return merged
