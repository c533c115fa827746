"""The usual names of columns, and the column that a user names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from unbraid.corpora.files.source import Source
from unbraid.runtime.errors import InputError, suggest

# The names in one group are equally likely; an earlier group wins over a later one.
_NAMES = {
    "text": (
        "definition def defn definitiontext",
        "gloss glosse",
        "meaning",
        "text",
        "description desc explanation sense",
    ),
    "term": (
        "term headword",
        "word lemma definiendum",
        "title name entry concept keyword expression phrase acronym abbreviation synonym label",
    ),
    "pos": ("pos partofspeech partsofspeech speechpart wordclass postag wordtype lexicalcategory",),
    "id": ("id", "identifier senseid synsetid termid entryid pageid"),
    "tokens": ("token",),
    "roles": ("role",),
    "context": ("context contextsentence", "sentence example usage examplesentence usagesentence"),
    "sentence": ("sentence sent", "text", "content body utterance paragraph document"),
}
ENTRY_FIELDS = ("text", "term", "pos", "id", "tokens", "roles")


@lru_cache(maxsize=4096)
def rank(name: str, field: str) -> int | None:
    """0 for the likeliest names of a field, more for others, and None for what is not one."""
    key = _key(name)
    groups = enumerate(map(str.split, _NAMES[field]))
    return next(
        (at for at, group in groups if key in group or key.removesuffix("s") in group), None
    )


def named(names: Sequence[str], field: str) -> list[int]:
    """The places of the likeliest names for a field."""
    ranks = {at: found for at, name in enumerate(names) if (found := rank(name, field)) is not None}
    return [at for at in ranks if ranks[at] == min(ranks.values())]


def named_fields(names: Sequence[str]) -> set[str]:
    """The fields of a definition that have one of their usual names among `names`."""
    return {field for field in ENTRY_FIELDS for name in names if rank(name, field) is not None}


def heads(names: Sequence[str]) -> list[str]:
    """The main word of names such as "Business Term" or "Definition of the term"."""
    found = []
    for name in names:
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", re.split(r" (?:of|in|for) |\(", name[:80])[0])
        is_name = 0 < len(words) <= 4 and words[0].lower() not in ("a", "an", "the", "to")
        found.append(words[-1] if is_name and len(name.split()) <= 5 and name[-1] != "." else "")
    return found


def is_stated(source: Source, cells: Sequence[str]) -> bool:
    """Whether an option names one of these cells as a column."""
    options = source.options
    stated = (options.text_column, options.term_column, options.pos_column, options.id_column)
    wanted = {name.lower() for name in stated if name and not name.isdigit()} - {"none"}
    return not wanted.isdisjoint(cell.lower() for cell in cells)


def find_column(source: Source, line: int, names: Sequence[str], field: str) -> int | None:
    """The column that an option states or a name shows. Unnamed columns have "" for names."""
    option = "text" if field == "sentence" else field
    stated = getattr(source.options, f"{option}_column", None)
    if stated is None:
        found = named(names, field)
        if len(found) > 1 and option in ("text", "term"):
            raise unsure_of_column(source, line, option, found, names)
        return found[0] if found else None
    if stated.lower() == "none" and option != "text":
        return None
    for spelling in (str, _key):
        found = [at for at, name in enumerate(names) if name and spelling(name) == spelling(stated)]
        if len(found) == 1:
            return found[0]
    if re.fullmatch(r"[0-9]{1,6}", stated) and 1 <= int(stated) <= len(names):
        return int(stated) - 1
    hint = suggest(stated, names[:50]) if any(names) else f"Give a number from 1 to {len(names)}."
    raise source.error(line, f"--{option}-column '{stated}' names no single column. {hint}")


def unsure_of_column(
    source: Source, line: int, option: str, found: Sequence[int], names: Sequence[str]
) -> InputError:
    listed = ", ".join(f"{at + 1} {names[at][:40]}".strip() for at in sorted(found)[:12])
    return source.error(
        line,
        f"it is not clear which column holds the {option}s ({listed}). Choose one with "
        f"--{option}-column.",
    )


def _key(name: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", name[:80].lower())
