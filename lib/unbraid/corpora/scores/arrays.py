"""A NumPy file: its shape is checked before its data is read, and a pickle is never loaded."""

import io
import math
import tokenize
from typing import Any, NamedTuple

import numpy as np

from unbraid.corpora.files.opening import FilePath
from unbraid.runtime.errors import InputError

_BLOCK = 1 << 24  # bytes


class NpyHeader(NamedTuple):
    rows: int
    columns: int
    fortran_order: bool
    dtype: np.dtype[Any]


def npy_header(stream: io.BufferedReader, path: FilePath, most: int, kinds: str) -> NpyHeader:
    """The checked header of a .npy stream, which is left at its data.

    `kinds` are the NumPy type codes allowed, and `most` the number of values.
    """
    npy = np.lib.format
    try:
        first_version = npy.read_magic(stream) == (1, 0)
        read = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, fortran_order, dtype = read(stream)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise InputError(f"{path} is not a readable .npy file: {error}") from None
    if dtype.hasobject:
        raise InputError(
            f"{path} holds pickled Python objects, which are never loaded. Save an array of "
            "numbers: numpy.save(path, numpy.stack(rows).astype(float))."
        )
    if dtype.kind not in kinds or dtype.itemsize == 0:
        raise InputError(f"{path} holds values of type {dtype}, where real numbers are needed.")
    if len(shape) == 3 and shape[1] == 1:  # batches of one sentence, stacked
        shape = (shape[0], shape[2])
    if len(shape) not in (1, 2) or min(shape) < 1:
        raise InputError(f"{path} has the shape {shape}, where (rows, columns) is needed.")
    if math.prod(shape) * max(1, dtype.itemsize // 8) > most:
        raise InputError(f"{path} has the shape {shape}, over the limit of {most:,} values.")
    return NpyHeader(shape[0], math.prod(shape[1:]), fortran_order, dtype)


def npy_values(
    stream: io.BufferedReader, path: FilePath, header: NpyHeader, dtype: type | None = None
) -> np.ndarray:
    """The data after `npy_header`, turned into `dtype` a block at a time to spare a second copy."""
    values = np.empty((header.rows, header.columns), dtype or header.dtype)
    lines = values.T if header.fortran_order else values
    line_size = lines.shape[1] * header.dtype.itemsize
    step = max(1, _BLOCK // line_size)
    for start in range(0, len(lines), step):
        block = lines[start : start + step]
        data = stream.read(len(block) * line_size)
        if len(data) < len(block) * line_size:
            raise InputError(
                f"{path} is cut short: it has {start * line_size + len(data):,} of "
                f"{len(lines) * line_size:,} bytes of data."
            )
        block[:] = np.frombuffer(data, header.dtype).reshape(block.shape)
    if stream.read(len(np.lib.format.MAGIC_PREFIX)) == np.lib.format.MAGIC_PREFIX:
        raise InputError(f"{path} holds several arrays in a row. Join them and save them as one.")
    return values
