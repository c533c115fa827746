"""Where a command puts the model that it makes."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from unbraid.runtime.files import checksum, json_bytes, stamp, write_bytes

if TYPE_CHECKING:
    from unbraid.runtime.models import Model

Overwrite = Annotated[bool, Option("--overwrite", help="Replace another model in that folder.")]
_MADE_BY = "made_by.json"


def destination(
    out: Path, overwrite: bool, file: Path, options: list[object]
) -> Callable[["Model"], None]:
    """Check the folder before the long wait, and give the function that saves there.

    A command replaces the model that it made earlier from the same text with the same options.
    """
    from unbraid.runtime.models import CONFIG, WEIGHTS, check_replaceable

    out = out.expanduser()
    text = checksum(file) if file.is_file() else None  # a pipe can be read only once
    paths = [out / name for name in (WEIGHTS, CONFIG, _MADE_BY)]

    def record() -> bytes:
        return json_bytes({"text": text, "options": options, "weights": checksum(out / WEIGHTS)})

    repeated = text and all(map(Path.is_file, paths)) and (out / _MADE_BY).read_bytes() == record()
    own = [*map(stamp, paths)] if repeated else []
    files = dict.fromkeys(path.name for path in paths)
    check_replaceable(out, files, own, overwrite=overwrite)

    def save(model: "Model") -> None:
        check_replaceable(out, files, own, overwrite=overwrite)  # another may have come first
        model.save(out, overwrite=True)
        write_bytes(out / _MADE_BY, record())

    return save
