"""Element factories that take numbers and flags as well as text."""

from typing import Any

from lxml import builder, etree  # type: ignore[attr-defined]

type Element = Any


def factory(namespace: str | None = None, **prefixes: str) -> Any:
    return builder.ElementMaker(
        namespace=namespace,
        nsmap=namespace and dict([(None, namespace), *prefixes.items()]),
        typemap=dict.fromkeys((bool, int, float), lambda _, value: str(value).lower()),
    )


E = factory()


def document(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
