"""A reader for WordNet's database files (`data.noun`, `index.verb`, `noun.exc` and so on)."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from unbraid.corpora.files.lines import decode_lines
from unbraid.corpora.files.opening import as_path, open_bytes
from unbraid.runtime.errors import InputError

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")

_NOUN_CLASSES = (
    "Tops act animal artifact attribute body cognition communication event feeling food group "
    "location motive object person phenomenon plant possession process quantity relation shape "
    "state substance time"
)
_VERB_CLASSES = (
    "body change cognition communication competition consumption contact creation emotion motion "
    "perception possession social stative weather"
)
# A synset names its lexicographer file by its place in this tuple.
CLASSES = (
    "adj.all",
    "adj.pert",
    "adv.all",
    *(f"noun.{name}" for name in _NOUN_CLASSES.split()),
    *(f"verb.{name}" for name in _VERB_CLASSES.split()),
    "adj.ppl",
)

_LETTERS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_SENSE_KEY_TYPES = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
_EXAMPLE_START = re.compile(
    r'(?:[;:,.]\s*(?:(?:e\.g\.|as in|for example)[,:]?\s*)?|(?<=\))\s+)"|\s"(?=[^"]*"; ")'
)
_Row = TypeVar("_Row")


@dataclass(frozen=True, slots=True)
class Synset:
    """One sense.

    `hypernyms` holds ids, and includes the classes that it is an instance of. `pertains_to` holds
    the ids of the nouns that an adjective is drawn from ("Persian" from "Iran").
    """

    id: str
    terms: tuple[str, ...]
    pos: str
    text: str
    examples: tuple[str, ...]
    hypernyms: tuple[str, ...]
    lexicographer_class: str
    pertains_to: tuple[str, ...] = ()


def read_wordnet(folder: Path | str) -> pd.DataFrame:
    """Every noun and verb definition: id, terms, pos, text, and None for tokens and roles."""
    rows = [(s.id, list(s.terms), s.pos, s.text, None, None) for s in read_synsets(folder)]
    return pd.DataFrame(rows, columns=["id", "terms", "pos", "text", "tokens", "roles"])


def read_synsets(folder: Path | str, parts: Sequence[str] = ("noun", "verb")) -> list[Synset]:
    """The synsets of the given parts of speech, in the order of the files."""
    synsets: list[Synset] = []
    for pos in parts:
        path = _locate(folder, f"data.{pos}")
        found = list(_rows(path, _synset))
        if not found:
            raise InputError(f"{path} holds no synsets. Copy it again from WordNet.")
        synsets += found
    return synsets


def read_senses(folder: Path | str, pos: str) -> dict[str, list[str]]:
    """Each lower-case lemma's synset ids, commonest sense first."""

    def entry(line: str) -> tuple[str, list[str]]:
        fields = line.split()
        offsets = fields[6 + int(fields[3]) :]
        if len(offsets) != int(fields[2]):
            raise ValueError(f"{fields[2]} senses are announced and {len(offsets)} listed")
        return fields[0].replace("_", " "), [f"{offset}-{_LETTERS[pos]}" for offset in offsets]

    return dict(_rows(_locate(folder, f"index.{pos}"), entry))


def read_irregular_forms(folder: Path | str, pos: str) -> list[tuple[str, str]]:
    """Pairs such as ("geese", "goose")."""

    def entry(line: str) -> list[tuple[str, str]]:
        form, first, *others = (word.replace("_", " ") for word in line.split())
        return [(form, lemma) for lemma in (first, *others)]

    return [pair for pairs in _rows(_locate(folder, f"{pos}.exc"), entry) for pair in pairs]


def read_counts(folder: Path | str) -> dict[tuple[str, str], int]:
    """How often each (lemma, part of speech) occurs in WordNet's sense-tagged texts."""

    def entry(line: str) -> tuple[tuple[str, str], int]:
        key, _, count = line.split()
        lemma, sense = key.split("%")
        return (lemma.replace("_", " "), _SENSE_KEY_TYPES[sense[0]]), int(count)

    counts: dict[tuple[str, str], int] = {}
    for key, count in _rows(_locate(folder, "cntlist.rev"), entry):
        counts[key] = counts.get(key, 0) + count
    return counts


def split_gloss(gloss: str) -> tuple[str, tuple[str, ...]]:
    """A gloss's definition, and the quoted example sentences that follow it."""
    gloss = gloss.strip()
    for match in _EXAMPLE_START.finditer(gloss):
        before = gloss[: match.start()]
        # A quotation in brackets, or the end of one already open, belongs to the definition.
        if before and before.count("(") <= before.count(")") and before.count('"') % 2 == 0:
            quoted = re.findall(r'"([^"]+)(?:"|$)', gloss[match.end() - 1 :])
            return before.rstrip(" ;:,"), tuple(example.strip() for example in quoted)
    # A few glosses lack the mark that opens their example, or the semicolon before it.
    if gloss.endswith('"') and gloss.count('"') == 1:
        text, _, example = gloss[:-1].partition("; ")
        return text, (example,) if example else ()
    unmarked = re.fullmatch(r'([^"]+) "([^"]+)"', gloss)
    if unmarked and not re.search(r"\b(expression|phrase|word|term|in|as|of)$", unmarked[1]):
        return unmarked[1], (unmarked[2],)
    return gloss.rstrip(" ;:,"), ()


def _synset(line: str) -> Synset:
    entry, bar, gloss = line.partition("|")
    if not bar:
        raise ValueError("there is no '|' before a gloss")
    if not line.endswith(" "):
        raise ValueError("the file ends in the middle of a gloss")
    offset, lexfile, kind, size, *rest = entry.split()
    if not re.fullmatch(r"\d{8}", offset):
        raise ValueError("it does not begin with an eight-digit offset")
    letter = "a" if kind == "s" else kind
    pos = {letter: pos for pos, letter in _LETTERS.items()}[letter]
    end = 2 * int(size, 16)
    terms = tuple(re.sub(r"\((a|p|ip)\)$", "", word).replace("_", " ") for word in rest[:end:2])
    pointers = [rest[end + 1 + 4 * i : end + 5 + 4 * i] for i in range(int(rest[end]))]
    hypernyms = tuple(f"{to}-{part}" for symbol, to, part, _ in pointers if symbol in ("@", "@i"))
    sources = tuple(f"{to}-{part}" for symbol, to, part, _ in pointers if symbol == "\\")
    text, examples = split_gloss(gloss)
    if not text or not terms:
        raise ValueError("it has no words or no definition")
    name = CLASSES[int(lexfile)]
    return Synset(f"{offset}-{letter}", terms, pos, text, examples, hypernyms, name, sources)


def _locate(folder: Path | str, name: str) -> Path:
    # Princeton's archive keeps the database one level down, in dict/.
    for path in (as_path(folder) / name, as_path(folder) / "dict" / name):
        if path.is_file():
            return path
    raise InputError(
        f"{folder} has no file {name}. Name the folder that holds WordNet's database files "
        "(`dict` in Princeton's archive, /usr/share/wordnet with Debian's wordnet-base)."
    )


def _rows(path: Path, parse: Callable[[str], _Row]) -> Iterator[_Row]:
    with open_bytes(path) as stream:
        for number, line in enumerate(decode_lines(stream, path, encoding="UTF-8"), 1):
            try:
                # The licence at the head of a file is indented.
                if line.strip() and not line.startswith("  "):
                    yield parse(line)
            except (ValueError, LookupError) as error:
                cause = str(error)
                if isinstance(error, LookupError) or re.search("unpack|invalid literal", cause):
                    cause = "a field is missing or malformed"
                raise InputError(
                    f"{path}, line {number}: not a WordNet entry ({cause}). "
                    "Copy the file again from WordNet."
                ) from error
