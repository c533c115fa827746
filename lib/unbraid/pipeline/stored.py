"""`@stored`: a notebook's costly function, kept in the store under its source and its arguments."""

import ast
import dataclasses
import dis
import hashlib
import inspect
import json
import marshal
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import wraps
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd
import torch
from huggingface_hub import try_to_load_from_cache
from pydantic import BaseModel

from unbraid.pipeline.run import Run
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import read_json, remembered_checksum, write_json
from unbraid.runtime.hub import model_identity
from unbraid.runtime.keys import EDITED, fingerprint, loaded_code
from unbraid.runtime.models import Model
from unbraid.runtime.store import Store

_ARRAY, _JSON, _TABLE = "result.npy", "result.json", "result.parquet"

P = ParamSpec("P")
T = TypeVar("T")


def stored(function: Callable[P, T]) -> Callable[P, T]:
    """Compute a result once for each version of the function and each value of its arguments.

    The function gives a DataFrame, an array, or numbers and text in lists and dicts. It reads
    nothing but its arguments, other functions and modules. Comments and docstrings do not count.
    """

    @wraps(function)
    def remembered(*args: P.args, **kwargs: P.kwargs) -> T:
        bound = inspect.signature(function).bind(*args, **kwargs)
        bound.apply_defaults()
        inputs = {
            "source": fingerprint(_function(function, set())),
            "arguments": {name: fingerprint(_argument(v)) for name, v in bound.arguments.items()},
        }
        store = Run.latest.store if Run.latest else Store()
        folder = store.folder(
            function.__name__,
            inputs,
            lambda folder: _write(folder, function(*args, **kwargs)),
        )
        return _read(folder)

    return remembered


def _source(code: Any) -> str:
    """Without comments, layout and docstrings."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(code)))
    except (OSError, SyntaxError, TypeError):  # as at Python's own prompt, which keeps no source
        return marshal.dumps(getattr(code, "__code__", None), 2).hex()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Module) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.unparse(tree)


def _globals_read(code: CodeType) -> Iterator[str]:
    reads = ("LOAD_GLOBAL", "LOAD_NAME")
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in reads)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_read(inner)


def _function(function: Any, seen: set[object]) -> object:
    """Its source and defaults, and the same of whatever it names."""
    function = inspect.unwrap(function)
    name, code, known = function.__name__, function.__code__, function.__globals__
    if code.co_freevars:
        raise InputError(
            f"@stored: {name} reads `{code.co_freevars[0]}` from the function around it. "
            "Pass that as an argument."
        )
    if name == "<lambda>":
        raise InputError("@stored cannot tell one lambda from another. Write it with `def`.")
    if function in seen:
        return name
    seen.add(function)
    named = {}
    for each in sorted(set(_globals_read(code)) & set(known)):
        if not _is_code(known[each]):
            raise InputError(f"@stored: {name} reads the global `{each}`. Pass it as an argument.")
        named[each] = _code(known[each], known, seen)
    defaults = [function.__defaults__, function.__kwdefaults__]
    return [_source(function), _content(defaults), named]


def _is_code(value: object) -> bool:
    """A method is not: it carries its object's data."""
    if isinstance(value, ModuleType | type | np.ufunc):
        return True
    owner = getattr(value, "__self__", None)
    return inspect.isroutine(value) and (owner is None or isinstance(owner, ModuleType))


def _code(value: Any, beside: Mapping[str, object] | None, seen: set[object]) -> object:
    """Installed code by its name, the notebook's by its source, and a file's by all of that."""
    value = inspect.unwrap(value) if callable(value) else value
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    package, file = str(home).partition(".")[0], getattr(sys.modules.get(home), "__file__", "")
    if isinstance(value, FunctionType) and (value.__globals__ is beside or not file):
        return _function(value, seen)
    installed = "-packages" in str(file) and package not in EDITED
    if installed or package in {"unbraid", *sys.stdlib_module_names}:
        return [home, value.__name__]
    if file:  # it may have been edited since it was imported
        return [value.__name__, _source(sys.modules[home]), loaded_code(sys.modules[home])]
    return fingerprint(value) if isinstance(value, type) else value.__name__


def _argument(value: object) -> object:
    """A model's name or folder stands for its revision or its files too, also within settings."""
    if isinstance(value, BaseModel):
        return [type(value).__name__, {name: _argument(own) for name, own in value}]
    if isinstance(value, str) and _is_model(value):
        return ["model", value, model_identity(value)]
    return _content(value)


def _is_model(name: str) -> bool:
    """Whether it is a model's folder, or the name of one that has been downloaded."""
    with suppress(OSError, ValueError):  # it could be neither a path nor a name on the hub
        if any(Path(name, file).is_file() for file in ("config.json", "options.json")):
            return True
        return isinstance(try_to_load_from_cache(name, "config.json"), str)
    return False


def _content(value: Any) -> object:
    """What stands for a value in a key. Unlike values get unlike forms, in order and type too."""
    if value is None or isinstance(value, str | int | float):
        return value
    if value is pd.NA or isinstance(value, bytes | date):
        return {"literal": repr(value)}
    if isinstance(value, list | tuple | range):
        return {"list": [*map(_content, value)]}
    if isinstance(value, Mapping):
        return {"dict": [[_content(key), _content(own)] for key, own in value.items()]}
    if isinstance(value, set | frozenset):
        return {"set": sorted(fingerprint(_content(each)) for each in value)}
    if isinstance(value, np.ndarray) and value.dtype != object:
        digest = hashlib.sha256(value.tobytes()).hexdigest()
        return {"array": [str(value.dtype), value.shape, digest]}
    if isinstance(value, np.ndarray | np.generic):
        return _content(value.tolist())
    if isinstance(value, pd.Index | pd.Series):
        axis = [value.name, value.index] if isinstance(value, pd.Series) else list(value.names)
        return {"column": _content([*axis, str(value.dtype), value.to_numpy()])}
    if isinstance(value, pd.DataFrame):
        return {"table": _content([value.index, value.attrs, [own for _, own in value.items()]])}
    if isinstance(value, torch.Tensor):
        octets = value.detach().cpu().flatten().contiguous().view(torch.uint8).numpy()
        return {"tensor": _content([str(value.dtype), value.shape, octets])}
    if isinstance(value, Model):
        files = {name: hashlib.sha256(own).hexdigest() for name, own in value.files().items()}
        return {"model": [fingerprint(type(value)), value.training, files]}
    if isinstance(value, torch.nn.Module):
        described = [type(value), repr(value), repr(getattr(value, "config", "")), value.training]
        return {"module": _content([*described, value.state_dict()])}
    if isinstance(value, Path):
        paths = sorted(value.rglob("*")) if value.is_dir() else [value]
        sums = {str(path): remembered_checksum(path) for path in paths if path.is_file()}
        return {"path": [str(value), sums]}
    if isinstance(value, BaseModel):
        return {"settings": _argument(value)}
    if _is_code(value):
        return {"code": _code(value, None, set())}
    if dataclasses.is_dataclass(value):
        fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
        return {"fields": _content([type(value), fields])}
    raise InputError(
        f"@stored cannot tell whether a {type(value).__name__} has changed. Pass the tables, "
        "arrays, settings or models that it holds."
    )


def _write(folder: Path, result: object) -> None:
    if isinstance(result, pd.DataFrame):
        result.to_parquet(folder / _TABLE)
    elif isinstance(result, np.ndarray) and result.dtype != object:
        np.save(folder / _ARRAY, result)
    elif _is_plain(result):
        write_json(folder / _JSON, json.loads(json.dumps(result, default=np.generic.item)))
    else:
        raise InputError(
            f"@stored cannot keep this {type(result).__name__} as it is. Give one DataFrame, one "
            "array, or numbers and text in lists and in dicts whose keys are text."
        )


def _is_plain(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_plain(own) for key, own in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float | np.number | np.bool_)


def _read(folder: Path) -> Any:
    if (folder / _JSON).exists():
        return read_json(folder / _JSON)
    if (folder / _ARRAY).exists():
        return np.load(folder / _ARRAY)
    return pd.read_parquet(folder / _TABLE)
