"""A small lexicon drawn from WordNet. It ships in the package and needs no database."""

import gzip
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from unbraid.corpora import wordnet
from unbraid.corpora.files.lines import read_lines
from unbraid.runtime.errors import InputError, suggest
from unbraid.runtime.files import write_bytes

LEXICON_FILE = Path(__file__).parents[1] / "data" / "lexicon.tsv.gz"

# Regular inflections, as (ending, the lemma's ending).
_ENDINGS = {
    "noun": [
        *[("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh")],
        *[("men", "man"), ("ies", "y")],
    ],
    "verb": [
        *[("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")]
    ],
    "adj": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    "adv": [],
}


class Entry(NamedTuple):
    """A lemma in one part of speech."""

    word_class: str  # the lexicographer class of its commonest sense
    uses: int  # occurrences in WordNet's sense-tagged texts
    hyponyms: int  # synsets directly under any of its senses
    place: bool  # it names a place, or is that name's adjective


@dataclass(frozen=True)
class Lexicon:
    """Lower-case lemmas and irregular forms, both by part of speech."""

    entries: dict[str, dict[str, Entry]]
    irregular: dict[str, dict[str, str]]

    def lemma(self, word: str, pos: str) -> str | None:
        """The most used lemma that `word` is a form of; `word` itself wins a tie."""
        known = self.entries[pos]
        forms = [word, self.irregular[pos].get(word, "")]
        # Neither "boss" nor "as" is a plural.
        if len(word) > 3 and not word.endswith("ss"):
            forms += [word[: -len(old)] + new for old, new in _ENDINGS[pos] if word.endswith(old)]
        return max((f for f in forms if f in known), key=lambda f: known[f].uses, default=None)

    def entry(self, word: str, pos: str) -> Entry | None:
        lemma = self.lemma(word, pos)
        return None if lemma is None else self.entries[pos][lemma]

    def uses(self, word: str, pos: str) -> int:
        """One more than the uses of `word` as this part of speech; 0 if it is never one."""
        entry = self.entry(word, pos)
        return entry.uses + 1 if entry else 0


def word_class(word: str, pos: str | None = None) -> str | None:
    """The lexicographer class of a word's commonest sense ("geese" gives "noun.animal").

    `pos` is "noun", "verb", "adj", "adv", or None for the word's commonest part of speech.
    A word that WordNet lacks gives None.
    """
    if pos is not None and pos not in wordnet.PARTS_OF_SPEECH:
        hint = suggest(str(pos), wordnet.PARTS_OF_SPEECH)
        raise InputError(f"Unknown part of speech {pos!r}. {hint}")
    word = " ".join(word.lower().replace("_", " ").split())
    entries = [load().entry(word, part) for part in ([pos] if pos else wordnet.PARTS_OF_SPEECH)]
    best = max(filter(None, entries), key=lambda entry: entry.uses, default=None)
    return best.word_class if best else None


@cache
def load(path: Path = LEXICON_FILE) -> Lexicon:
    """The lexicon in `path`, read once."""
    parts = wordnet.PARTS_OF_SPEECH
    lexicon = Lexicon({pos: {} for pos in parts}, {pos: {} for pos in parts})
    for line in read_lines(path):
        pos, word, value, *counts = line.split("\t")
        if counts:
            name = wordnet.CLASSES[int(value)]
            lexicon.entries[pos][word] = Entry(
                name, int(counts[0]), int(counts[1]), counts[2] == "1"
            )
        else:
            lexicon.irregular[pos][word] = value
    return lexicon


def build(wordnet_folder: Path, path: Path = LEXICON_FILE) -> None:
    """Write the lexicon of the WordNet database in `wordnet_folder`."""
    synsets = wordnet.read_synsets(wordnet_folder, wordnet.PARTS_OF_SPEECH)
    classes = {synset.id: wordnet.CLASSES.index(synset.lexicographer_class) for synset in synsets}
    hyponyms = Counter(parent for synset in synsets for parent in synset.hypernyms)
    places = {
        synset.id
        for synset in synsets
        if synset.lexicographer_class in ("noun.location", "noun.object")
        and synset.terms[0][0].isupper()
    }
    places |= {synset.id for synset in synsets if places.intersection(synset.pertains_to)}
    counts = wordnet.read_counts(wordnet_folder)
    lines = []
    for pos in wordnet.PARTS_OF_SPEECH:
        senses = wordnet.read_senses(wordnet_folder, pos)
        for lemma, ids in senses.items():
            if not ids or ids[0] not in classes:
                raise InputError(
                    f"{wordnet_folder}: index.{pos} gives '{lemma}' a sense that data.{pos} "
                    "lacks. Copy both files again from the same WordNet release."
                )
            below = sum(hyponyms[sense] for sense in ids)
            uses = counts.get((lemma, pos), 0)
            place = int(not places.isdisjoint(ids))
            lines.append(f"{pos}\t{lemma}\t{classes[ids[0]]}\t{uses}\t{below}\t{place}")
        irregular = wordnet.read_irregular_forms(wordnet_folder, pos)
        lines += [f"{pos}\t{form}\t{lemma}" for form, lemma in irregular if lemma in senses]
    write_bytes(path, gzip.compress("\n".join(lines).encode(), mtime=0))
    load.cache_clear()
