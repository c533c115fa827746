"""How far a draft has the roles that were asked for, and how to lead it on to the next one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from unbraid.definitions.batches import read_items, words_and_roles
from unbraid.definitions.labeller import label_roles
from unbraid.definitions.modelling.prompts import SUPERTYPE, Wish
from unbraid.definitions.prompting.asking import Query
from unbraid.definitions.prompting.entries import studied
from unbraid.definitions.roles import OUTSIDE


@cache
def _first_words(length: int = 1) -> dict[str, Counter[str]]:
    """For each role, how its spans begin when they come after a supertype."""
    counts = defaultdict[str, Counter[str]](Counter)
    for words, roles in read_items(studied()):
        labels = roles or []
        for i in range(labels.index(SUPERTYPE) + 1 if SUPERTYPE in labels else 0, len(words)):
            if i and labels[i] != labels[i - 1]:
                mark = words[i - 1][-1] if words[i - 1][-1] == ";" else ""
                counts[labels[i]][" ".join([mark, *words[i : i + length]])] += 1
    return counts


def openers(role: str, count: int, length: int) -> list[str]:
    """`count` beginnings of such a span, with their space; each as often as WordNet has it."""
    common = _first_words(length)[role].most_common(4 * length) or [("", 1)]
    total = sum(times for _, times in common)
    words = [word for word, times in common for _ in range(max(1, count * times // total))]
    return [words[i % len(words)] for i in range(count)]


def ends_the_supertype(rest: str) -> bool:
    """Whether what follows a given supertype begins another span, and not a longer supertype."""
    if not rest.strip() or rest[0] in ",;:." or rest.startswith(" ("):
        return True
    word = f" {rest.split()[0]}" if rest[0] == " " else ""
    begun = (
        each[word] for role, each in _first_words().items() if role not in (OUTSIDE, SUPERTYPE)
    )
    return sum(begun) >= 5


def _fitting(text: str, query: Query) -> tuple[int, str]:
    """How many of the wanted roles the text begins with, and the text up to the end of those."""
    (labelled,) = label_roles([text], query.pos if query.pos in ("noun", "verb") else None)
    words, roles = words_and_roles(labelled.tokens, labelled.roles, text)
    wish, met, end = query.wish, 0, 0
    inside = [(i, role) for i, role in enumerate(roles) if role != OUTSIDE]
    for role, run in groupby(inside, lambda pair: pair[1]):
        places = [i for i, _ in run]
        span = " ".join(words[places[0] : places[-1] + 1]).rstrip(",;:.")
        is_head = role == SUPERTYPE and SUPERTYPE not in wish.shape[:met]
        if wish.shape[met : met + 1] != (role,):
            break
        if is_head and wish.supertype and not f" {span}".endswith(f" {wish.supertype}"):
            break
        met, end = met + 1, places[-1] + 1
    else:
        if met == len(wish.shape):
            return met, text
    return met, " ".join(words[:end]).rstrip(",;:.")


def fitted(text: str, query: Query) -> tuple[int, str]:
    """The longest start of a text that has the first of the wanted roles and no others, and how
    many of them. A text that was cut is read again, since its roles may then differ."""
    met, start = _fitting(text, query)
    return (met, start) if start == text or not met else fitted(start, query)


def leading_on(start: str, met: int, wish: Wish, count: int, length: int) -> Sequence[str]:
    """Openings for drafts that keep `start`, which has `met` of the roles, and begin the next.

    `length` words of that are given.
    """
    role = wish.shape[met]
    if role == SUPERTYPE and wish.supertype and SUPERTYPE not in wish.shape[:met]:
        return [f"{start} {wish.supertype}"] * count
    if SUPERTYPE in wish.shape[:met]:
        return [start + word for word in openers(role, count, length)]
    return [start] * count
