"""Pickles the user's operations and records.

A lambda, a `@batched` function and all of a script travel by value. cloudpickle alone cannot
do that with what Python evaluates late: lazy imports, annotations and `type` aliases.
"""

import sys
from annotationlib import Format, ForwardRef, get_annotations
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from io import BytesIO
from types import CodeType, FunctionType, LazyImportType
from typing import Any, TypeAliasType

import cloudpickle

from ppl.runtime.errors import RunError


def _names_in(code: CodeType) -> set[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_names_in, inner))


def _import_for(function: FunctionType) -> None:
    """Carries out the lazy imports that the function uses."""
    names, scope = _names_in(function.__code__), function.__globals__
    for name in names:
        if isinstance(value := scope.get(name), LazyImportType):
            scope[name] = value.resolve()
    # After `lazy import a.b`, the submodule waits until it is asked for.
    for root, *path in [name.split(".") for name in tuple(sys.lazy_modules)]:
        if names.issuperset([root, *path]) and root in scope:
            with suppress(AttributeError):
                reduce(getattr, path, scope[root])


def _alias_of(evaluate: Callable[[Format], Any]) -> Any:
    type Alias[*Parameters] = evaluate(Format.VALUE)  # type: ignore[valid-type]
    return Alias


def _reduce_alias(alias: TypeAliasType) -> Any:
    module = None if alias.__module__ == "__main__" else sys.modules.get(alias.__module__ or "")
    if getattr(module, alias.__name__, None) is alias:
        return alias.__name__
    return _alias_of, (alias.evaluate_value,)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    dispatch_table = cloudpickle.Pickler.dispatch_table.new_child(
        {
            TypeAliasType: _reduce_alias,
            # It would bring along all globals of its module.
            ForwardRef: lambda name: (ForwardRef, (name.__forward_arg__,)),
        }
    )

    def _dynamic_function_reduce(self, function: FunctionType) -> Any:
        try:
            _import_for(function)
        except ImportError as error:
            raise RunError(f"'{function.__name__}' cannot be sent to workers: {error}") from error
        try:
            get_annotations(function)
        except Exception:
            function.__annotations__ = get_annotations(function, format=Format.STRING)
        return super()._dynamic_function_reduce(function)


def dumps(value: object) -> bytes:
    _Pickler(file := BytesIO()).dump(value)
    return file.getvalue()
