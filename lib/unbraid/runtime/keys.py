"""Digests that change when a result would, and at no other time."""

import hashlib
import inspect
import json
import operator
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType

from pydantic import BaseModel

EDITED = {"unbraid"}  # packages whose code counts in a key even where they are installed


def fingerprint(value: object) -> str:
    """A short digest of settings, classes of model and JSON-like values.

    The order of a mapping counts, since that of a grouping's factors changes a score.
    """
    return hashlib.sha256(json.dumps(value, default=plain).encode()).hexdigest()[:16]


def plain(value: object) -> object:
    """What stands in a key for a value that JSON has no form for."""
    if isinstance(value, BaseModel):
        # Defaults are left out, so that a new setting does not orphan what was stored before it.
        fields = type(value).model_fields
        return {name: own for name, own in sorted(value) if own != fields[name].default}
    if isinstance(value, type):
        return list(_lineage(value))
    raise TypeError(f"{type(value).__name__} cannot be part of a key")


def _lineage(model: type) -> Iterator[object]:
    """A class with a `version` vouches for itself and its bases. Any other is known by its code."""
    versioned = [each for each in model.__mro__ if "version" in vars(each)]
    for each in model.__mro__:
        if each in versioned:
            yield [each.__name__, vars(each)["version"]]
        elif not any(issubclass(child, each) for child in versioned):
            yield fingerprint(_members(each, {*model.__mro__}))


_UNTRAINED = {"colour", "__doc__", "__module__", "__firstlineno__", "__annotations__"}


def _members(owner: type, seen: set[object]) -> object:
    members = {name: m for name, m in vars(owner).items() if name not in _UNTRAINED}
    return [[name, _code(m, seen)] for name, m in sorted(members.items())]


def loaded_code(module: ModuleType) -> object:
    """A module's functions, classes and constants as they are in memory."""
    return _code([item for item in vars(module).items() if not item[0].startswith("__")], set())


def _is_installed(value: FunctionType | type) -> bool:
    """Whether it is Python's own or another package's, which nobody edits between runs."""
    package = (value.__module__ or "").partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in sys.stdlib_module_names or (package not in EDITED and "-packages" in file)


def _code(value: object, seen: set[object]) -> object:
    """A function's instructions, with the constants, helpers and classes that it names."""
    value = getattr(value, "__func__", getattr(value, "fget", value))  # class methods, properties
    value = inspect.unwrap(value) if isinstance(value, FunctionType) else value
    if isinstance(value, FunctionType | type):
        if value in seen or _is_installed(value):
            return None
        seen.add(value)
        if isinstance(value, type):  # settings are in the key by their values
            settled = "version" in vars(value) or issubclass(value, BaseModel)
            return vars(value).get("version") if settled else _members(value, seen)
        used = [value.__globals__.get(name) for name in _names(value.__code__)]
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return _code(
            [value.__code__, value.__defaults__, value.__kwdefaults__, used, enclosed], seen
        )
    if hasattr(type(value), "tolist"):  # an array or a tensor
        return repr(operator.methodcaller("tolist")(value))
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, _code(value.co_consts, seen)]
    if isinstance(value, dict):
        return _code(list(value.items()), seen)
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, list | tuple):
        return [_code(each, seen) for each in value]
    return repr(value) if isinstance(value, str | int | float | BaseModel) else None


def _names(code: CodeType) -> list[str]:
    inner = [name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each)]
    return [*code.co_names, *inner]
