"""Identifiers that a glossary puts after its terms, as in "a tepal (PO:0009033)".

A language model would invent them. So it never sees one, and they are looked up for what it writes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from unbraid.definitions.labeller import vocabulary as v

_LINK = re.compile(r" ?[(\[][A-Za-z]+[:_]\d{3,}[)\]]")
_WORD = re.compile(r"\w[\w-]*")
_NEXT = re.compile(r" (\w+)")
_AFTER_PHRASE = v.FUNCTION_WORDS | v.CONJUNCTIONS | v.AUXILIARIES
_LONGEST = 8  # words in a term


def unlinked(text: str) -> str:
    return _LINK.sub("", text)


class Links:
    """A term's identifier follows it twice or more, and seldom anything else, unlike a citation."""

    def __init__(self, terms: Sequence[str], texts: Sequence[str]) -> None:
        self.terms = {term.lower() for term in terms}
        seen = defaultdict[str, Counter[str]](Counter)
        for text in texts:
            for link in _LINK.finditer(text):
                seen[link[0]][self._last_term(text[: link.start()])] += 1
        self.links: dict[str, str] = {}
        for identifier, before in sorted(seen.items(), key=lambda each: each[1].total()):
            ((term, times),) = before.most_common(1)
            if term and times > max(1, before.total() / 2):
                self.links[term] = identifier

    def _last_term(self, text: str) -> str:
        """The longest that the text ends with."""
        ends = (text[word.start() :].lower() for word in [*_WORD.finditer(text)][-_LONGEST:])
        return next((end for end in ends if end in self.terms), "")

    def linked(self, text: str) -> str:
        """With an identifier after each term that has one, and that ends its phrase."""
        free = len(text)
        for word in reversed([*_WORD.finditer(text)]):
            goes_on = _NEXT.match(text, word.end())
            ends = word.end() <= free and (not goes_on or goes_on[1] in _AFTER_PHRASE)
            if ends and (term := self._last_term(text[: word.end()])):
                text = text[: word.end()] + self.links.get(term, "") + text[word.end() :]
                free = word.end() - len(term)
        return text
