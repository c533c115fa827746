"""The class of a role span's head word, found from word order and WordNet, without a parser."""

from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile

from unbraid.corpora.lexicon import word_class

# Many of these are also WordNet nouns ("a", "in", "or", "who", "be"), but never a head.
FUNCTION_WORDS = frozenset(
    """
    a an the any some all each every no one its his her their your our my this these those such
    it he she they you we them him other another 's s
    that which who whom whose where when while whereby if as than because so and or but nor not
    of in on at to for from by with without within into onto over under about above below between
    among through throughout across along around against after before during near upon toward
    towards via per like off out up down
    is are was were been being can could may might must will would should
    """.split()  # noqa: SIM905
)
_AUXILIARIES = frozenset({"be", "has", "have", "had", "do", "does"})
_PURPOSE_OPENERS = frozenset({"used", "use", "designed", "intended", "meant", "order"})
_CLAUSES = frozenset({"DIFFERENTIA-EVENT", "ASSOCIATED-FACT"})


def head_class(role: str, tokens: Sequence[str], pos: str | None) -> str | None:
    """The WordNet class of a span's head, or None if WordNet knows none of its words.

    `pos` is that of the word defined. A clause, an infinitive and a verb's supertype are headed by
    their first verb; any other span by the last word of its first run of content words.
    """
    words = [token.lower() for token in tokens if token != "-"]
    if role == "PURPOSE":  # "used to cut" is about cutting
        words = [word for word in words if word not in _PURPOSE_OPENERS]
    verbal = (
        role in _CLAUSES
        or (role == "SUPERTYPE" and pos == "verb")
        or (role == "PURPOSE" and "to" in words[:3])
    )
    if verbal:
        for word, following in pairwise([*words, ""]):
            # "has" heads "that has wings", but not "that has been cut".
            helps = word in _AUXILIARIES and following.endswith(("ed", "en", "not"))
            if _is_content(word) and not helps and (found := word_class(word, "verb")):
                return found
    words = [word for word in words if word not in _AUXILIARIES]
    phrase = list(takewhile(_is_content, dropwhile(lambda word: not _is_content(word), words)))
    for word in [*reversed(phrase), *filter(_is_content, words)]:
        if found := word_class(word, "noun" if role == "SUPERTYPE" else None):
            return found
    return None


def _is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS and any(map(str.isalnum, word))
