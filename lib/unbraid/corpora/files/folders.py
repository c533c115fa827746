"""The files of a corpus that is kept as a folder."""

import re
from pathlib import Path

from unbraid.corpora.files.opening import FilePath, as_path
from unbraid.runtime.errors import InputError

_WIKIEXTRACTOR = re.compile(r"wiki_\d+(\.\w+)?")


def wordnet_files(path: FilePath) -> list[Path]:
    """The noun and verb files, if `path` is a WordNet database folder."""
    folder = as_path(path)
    for place in (folder, folder / "dict"):
        if (place / "data.noun").is_file():
            return [place / "data.noun", place / "data.verb"]
    return []


def shards(path: FilePath) -> list[FilePath]:
    """The file itself, or a folder's Parquet or WikiExtractor files in the order of their names."""
    folder = as_path(path)
    if not folder.is_dir():
        return [path]
    files = sorted(
        file
        for pattern in ("*", "*/*", "*/*/*")
        for file in folder.glob(pattern)
        if file.suffix == ".parquet" or _WIKIEXTRACTOR.fullmatch(file.name)
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(folder).parts)
    )
    if not files:
        raise InputError(
            f"{path} is a folder without WikiExtractor files (AA/wiki_00), Parquet files or a "
            "WordNet database. Name one file."
        )
    return list(files)
