"""XPath 1.0 with Jaxen's results. lxml evaluates it, after a rewrite where the two would differ."""

import re
from collections.abc import Mapping
from typing import Any

from lxml import etree

from ppl.runtime.xml import dialect
from ppl.runtime.xml.nodes import DocumentNode, Node, node_of
from ppl.runtime.xml.parsing import Parsed, XmlError

# The document is reached by `.`, `..`, `node()` or a slash that no step follows.
_MAY_SELECT_DOCUMENT = re.compile(r"(?<![\w.])\.|\.\.|node\s*\(|/\s*(?:$|[|)])")


class Query:
    """A compiled expression, for one thread. Raises XmlError if it is no XPath."""

    def __init__(self, expression: str, namespaces: Mapping[str, str]) -> None:
        self._bound = {prefix: uri for prefix, uri in namespaces.items() if prefix and uri}
        self._unnamespaced = {prefix for prefix, uri in namespaces.items() if not uri}
        self._expression = expression
        self._result: Any = None
        self._compile(expression)
        try:
            rewritten = dialect.rewritten(expression, self._unnamespaced)
        except RecursionError as error:
            raise XmlError("The XPath expression is nested too deeply") from error
        # lxml starts at an element, and leaves the document out of its results. Inside a predicate
        # the expression can start anywhere, and a second one tells whether the document is in it.
        self._from_document = self._compile(f"/self::node()[ppl-keep({rewritten})]")
        self._from_element = self._compile(f"self::node()[ppl-keep({rewritten})]")
        self._document_test = (
            self._compile(
                f"boolean((/self::node()[$whole] | self::node()[not($whole)])"
                f"[({rewritten})[not(..)]])"
            )
            if _MAY_SELECT_DOCUMENT.search(expression)
            else None
        )

    def select(self, context: Node) -> list[Node] | str | float | bool:
        """The value of the expression at `context`, which is a document or an element."""
        element = context.source
        whole = isinstance(context, DocumentNode)
        try:
            (self._from_document if whole else self._from_element)(element)
            result, self._result = self._result, None
            if not isinstance(result, list):
                return str(result) if isinstance(result, str) else result
            nodes = [node_of(selected) for selected in result]
            if self._document_test and self._document_test(element, whole=whole):
                nodes.insert(0, DocumentNode(element.getroottree().getroot()))
        except (etree.XPathError, TypeError) as error:
            raise XmlError(f"The XPath {self._expression} cannot be evaluated: {error}") from error
        return nodes

    def unbound_prefixes(self) -> set[str]:
        return dialect.prefixes(self._expression) - {"xml", *self._bound, *self._unnamespaced}

    def _compile(self, expression: str) -> etree.XPath:
        functions = {**dialect.EXTENSIONS, "ppl-keep": self._keep}
        extensions: Any = {(None, name): function for name, function in functions.items()}
        try:
            return etree.XPath(
                expression, namespaces=self._bound, extensions=extensions, regexp=False
            )
        except (etree.XPathError, ValueError) as error:
            raise XmlError(f"{self._expression!r} is not an XPath expression: {error}") from error

    def _keep(self, _: object, result: Parsed) -> bool:
        self._result = result
        return False
