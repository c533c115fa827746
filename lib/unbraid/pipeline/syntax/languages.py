"""Stage: the treebanks of other languages, which notebooks 13 and 15 share."""

from collections.abc import Sequence
from pathlib import Path

from unbraid.corpora.sources import PUD
from unbraid.corpora.treebanks import Tree, read_trees
from unbraid.pipeline.corpus import source_path
from unbraid.pipeline.run import Run
from unbraid.runtime.files import checksum


def treebanks_of(run: Run, languages: Sequence[str]) -> dict[str, list[Tree]]:
    """Of PUD's languages or CoNLL-U files, by name. "English" is kept for the run's own."""
    found: dict[str, list[Tree]] = {}
    for given in languages:
        path = source_path(run, given) if given in PUD else Path(given).expanduser()
        name = Path(given).name.partition(".")[0]
        while name in ("English", *found):
            name += "'"
        run.checksums[name], found[name] = checksum(path), read_trees(path)
    return found
