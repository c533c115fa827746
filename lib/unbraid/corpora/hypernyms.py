"""WordNet's hierarchy of nouns and verbs. It ships in the package, beside their definitions."""

import gzip
from functools import cache
from pathlib import Path

from unbraid.corpora.files.lines import read_lines
from unbraid.corpora.wordnet import read_synsets
from unbraid.runtime.files import write_bytes

HYPERNYMS_FILE = Path(__file__).parents[1] / "data" / "hypernyms.txt.gz"


@cache
def parents() -> dict[str, list[str]]:
    """The ids of the synsets directly above each synset."""
    return {child: above for child, *above in map(str.split, read_lines(HYPERNYMS_FILE))}


def ancestors(synset: str) -> set[str]:
    found: set[str] = set()
    waiting = [synset]
    while waiting:  # the verbs hold a cycle, so what was seen is not followed again
        new = set(parents().get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def build(wordnet_folder: Path) -> None:
    lines = [" ".join([s.id, *s.hypernyms]) for s in read_synsets(wordnet_folder) if s.hypernyms]
    write_bytes(HYPERNYMS_FILE, gzip.compress("\n".join(lines).encode(), mtime=0))
    parents.cache_clear()
