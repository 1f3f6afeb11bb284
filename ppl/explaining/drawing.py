"""The few shapes that the pictures are made of, in Graphviz's language."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import NamedTuple

from ppl.taverna.diagnostics import printable

INK, MUTED, LINE, ALARM = "#1f2937", "#566173", "#7b8798", "#b91c1c"
_LONGEST_LABEL = 44
_LONGEST_TOOLTIP = 300


class Colour(NamedTuple):
    fill: str
    border: str


COLOURS = {
    "column": Colour("#dcfce7", "#16a34a"),
    "python": Colour("#dbeafe", "#3b82f6"),
    "jvm": Colour("#fef3c7", "#d97706"),
    "tool": Colour("#ede9fe", "#8b5cf6"),
    "other": Colour("#f1f5f9", "#94a3b8"),
    "stopped": Colour("#fee2e2", "#dc2626"),
}


def _shown(text: str, longest: int) -> str:
    """Graphviz expands both entities and backslash sequences, in every kind of label."""
    text = printable(text[: longest + 1])
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    return escape(text).replace("\\", "\\\\")


def styled(text: str, size: int = 12, colour: str = INK, *, bold: bool = False) -> str:
    shown = _shown(text, _LONGEST_LABEL) or " "
    return (
        f'<font point-size="{size}" color="{colour}">{f"<b>{shown}</b>" if bold else shown}</font>'
    )


def cell(content: str, settings: str = "") -> str:
    return f'<td align="left"{settings and " "}{settings}>{content}</td>'


def table(rows: Sequence[str], settings: str = 'cellpadding="1"') -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<<table border="0" cellspacing="0" {settings}>{body}</table>>'


def quoted(text: str, longest: int = _LONGEST_TOOLTIP) -> str:
    return f'"{_shown(text, longest)}"'


def _listed(attributes: dict[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in attributes.items())


class Drawing:
    """Names of nodes are made up by the caller. A user's text goes through `quoted` or `styled`."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._level = 1

    def _add(self, line: str) -> None:
        self._lines.append("  " * self._level + line)

    def node(self, name: str, **attributes: object) -> None:
        self._add(f"{name} [{_listed(attributes)}]")

    def edge(self, tail: str, head: str, **attributes: object) -> None:
        self._add(f"{tail} -> {head} [{_listed(attributes)}]")

    def card(self, name: str, rows: Sequence[str], colour: Colour, **attributes: object) -> None:
        colours = {"fillcolor": f'"{colour.fill}"', "color": f'"{colour.border}"'}
        self.node(name, label=table(list(map(cell, rows))), **colours, **attributes)

    def port(self, name: str, label: str, *, inner: bool = False) -> None:
        fill, text, size = ("#e2e8f0", INK, 10) if inner else ("#334155", "#ffffff", 12)
        look = {"fillcolor": f'"{fill}"', "color": f'"{fill}"', "fontcolor": f'"{text}"'}
        shown = quoted(label, _LONGEST_LABEL)
        self.node(name, label=shown, tooltip=quoted(label), fontsize=size, height=0.26, **look)

    @contextmanager
    def cluster(self, name: str, rows: Sequence[str], **attributes: object) -> Iterator[None]:
        self._add(f"subgraph cluster_{name} {{")
        self._level += 1
        self._add(f"graph [{_listed({'label': table(list(map(cell, rows))), **attributes})}]")
        yield
        self._level -= 1
        self._add("}")

    def source(self) -> str:
        font = 'fontname="Helvetica,Arial,sans-serif"'
        head = [
            "digraph ppl {",
            f"  graph [{font} compound=true nodesep=0.25 ranksep=0.32 pad=0.15 labeljust=l",
            '    tooltip=" " pack=24 packmode=array_tic1]',
            f'  node [{font} shape=box style="rounded,filled" margin="0.15,0.06" width=0 height=0]',
            f'  edge [{font} color="{LINE}" arrowsize=0.6 tooltip=" "]',
        ]
        return "\n".join([*head, *self._lines, "}"])
