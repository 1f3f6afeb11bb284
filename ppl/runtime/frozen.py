"""A base for the compilers' many small classes, which would slow every start as dataclasses."""

from annotationlib import Format, get_annotations
from operator import attrgetter
from typing import Any, ClassVar, Self, dataclass_transform


@dataclass_transform(frozen_default=True)
class Frozen:
    """Like a frozen dataclass, but defining one generates no code."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _identity: ClassVar[attrgetter[object]]

    def __init_subclass__(cls, keywords: tuple[str, ...] = ()) -> None:
        """Fields among `keywords` are given by name, and take no part in comparisons."""
        declared = get_annotations(cls, format=Format.FORWARDREF)
        own = (name for name in declared if name not in keywords)
        fields = (*cls.__match_args__, *own)
        cls.__match_args__ = fields  # type: ignore[misc]
        cls._identity = attrgetter("__class__", *fields)

    def __init__(self, *values: Any, **named: Any) -> None:
        vars(self).update(zip(self.__match_args__, values), **named)  # noqa: B905

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and self._identity(self) == self._identity(other)

    def __hash__(self) -> int:
        return hash(self._identity(self))

    def __repr__(self) -> str:
        values = (repr(getattr(self, name)) for name in self.__match_args__)
        return f"{type(self).__name__}({', '.join(values)})"

    def replace(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)
