"""Identifiers that a glossary puts after its terms, as in "a tepal (PO:0009033)".

A language model would invent them. So it never sees one, and they are looked up for what it writes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

_LINK = re.compile(r" ?[(\[][A-Za-z]+[:_]\d{3,}[)\]]")
_WORD = re.compile(r"\w[\w-]*")
_LONGEST = 8  # words in a term


def unlinked(text: str) -> str:
    return _LINK.sub("", text)


class Links:
    """For each term, the identifier that most often follows it, if no other term has it more."""

    def __init__(self, terms: Sequence[str], texts: Sequence[str]) -> None:
        self.terms = {term.lower() for term in terms}
        seen = defaultdict[str, Counter[str]](Counter)
        for text in texts:
            for link in _LINK.finditer(text):
                seen[link[0]][self._last_term(text[: link.start()])] += 1
        owners = [(*terms.most_common(1)[0], link) for link, terms in seen.items()]
        owners.sort(key=lambda each: each[1])
        self.links = {term: link for term, _, link in owners if term}

    def _last_term(self, text: str) -> str:
        """The longest that the text ends with."""
        ends = (text[word.start() :].lower() for word in [*_WORD.finditer(text)][-_LONGEST:])
        return next((end for end in ends if end in self.terms), "")

    def linked(self, text: str) -> str:
        """With an identifier after each term that has one, and is no part of a longer term."""
        free = len(text)
        for word in reversed([*_WORD.finditer(text)]):
            if word.end() <= free and (term := self._last_term(text[: word.end()])):
                text = text[: word.end()] + self.links.get(term, "") + text[word.end() :]
                free = word.end() - len(term)
        return text
