"""Parses data, keeping what lxml would forget: where dom4j starts a new text node.

dom4j makes one node of each reference and each CDATA section, so `1&amp;2` is three. Processing
instructions that are put around these before parsing keep them apart. Everything that reads such
a tree skips those markers.
"""

import re
from typing import Any

from lxml import etree

# An lxml element, comment or processing instruction.
type Parsed = Any

MARKER = "ppl-text"
_BEFORE_CDATA = "cdata"

_LITERAL = r""""[^"]*+"|'[^']*+'"""
_COMMENT_OR_INSTRUCTION = r"<!--.*?-->|<\?.*?\?>"
# Runs, inside the regex engine, over all that is no reference or CDATA section in content.
# A tag ends at "[" too, after which the declarations inside a DOCTYPE pass as tags.
_UP_TO_TEXT_NODE = re.compile(
    rf"""((?:[^<&]++|{_COMMENT_OR_INSTRUCTION}|<(?!!\[|!--|\?)(?:[^"'>\[]++|{_LITERAL})*+)*+)"""
    r"(?:(&[^;<&]++;)|(<!\[CDATA\[.*?]]>)|(.*))",
    re.DOTALL,
)


class XmlError(ValueError):
    """A document or a query cannot be processed."""


class _NothingExternal(etree.Resolver):
    def resolve(self, url: str, public_id: str, context: object) -> Any:  # type: ignore[override]
        return self.resolve_string("", context, base_url=None)


def parse(text: str) -> Parsed:
    """The root element. No DTD or entity outside `text` is loaded."""
    if "&" in text or "<![CDATA[" in text:
        text = _UP_TO_TEXT_NODE.sub(_marked, text)
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities="internal",  # type: ignore[arg-type]
        attribute_defaults=True,
        no_network=True,
        huge_tree=True,
        collect_ids=False,
    )
    parser.resolvers.add(_NothingExternal())
    try:
        return etree.fromstring(text.encode(errors="surrogatepass"), parser)
    except etree.XMLSyntaxError as error:
        # The column would count the markers.
        reason = re.sub(r", column \d+$", "", error.msg)
        raise XmlError(f"The XML is not well-formed: {reason}") from error


def _marked(match: re.Match[str]) -> str:
    before, reference, cdata, _ = match.groups()
    if reference:
        return f"{before}<?{MARKER}?>{reference}<?{MARKER}?>"
    if cdata:
        return f"{before}<?{MARKER} {_BEFORE_CDATA}?>{cdata}<?{MARKER}?>"
    return match[0]


def is_marker(node: Parsed) -> bool:
    return node.tag is etree.PI and node.target == MARKER


def precedes_cdata(node: Parsed) -> bool:
    """Whether the tail of `node` is a CDATA section."""
    return is_marker(node) and node.text == _BEFORE_CDATA
