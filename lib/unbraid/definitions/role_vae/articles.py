"""One piece for "a" and "an", spelt out on decoding, so that the article follows an edit."""

import re

from unbraid.definitions.pieces import Pieces

_TAKES_AN = re.compile(
    r"\W*(?!eu|ewe|once|one\b|uni[^nm]|u[bcfklrstv][aeiou])([aeiou]|hour|hon[eo]|heir)"
)


def takes_an(word: str) -> bool:
    return bool(_TAKES_AN.match(word.lower()))


class Articles:
    """The piece of "an" stands for both. An article that breaks the rule keeps its letters."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        short, long, letter = (
            [ids for ids, _ in pieces.split([[word] for word in words])]
            for words in (["a", "A"], ["an", "An"], ["n"])
        )
        self.short = dict(zip(["a", "A"], short, strict=True))
        self.long = dict(zip(["a", "A"], long, strict=True))
        self.n = letter[0][-1]

    def fold(self, word: str, following: str, ids: list[int]) -> list[int]:
        """The pieces that stand for a word, given the word after it."""
        if word not in ("a", "A", "an", "An"):
            return ids
        if takes_an(following) == (len(word) == 2):
            return self.long[word[0]]
        return self.short[word[0]] + [self.n] * (len(word) - 1)

    def unfold(self, ids: list[int]) -> list[int]:
        spelt: list[int] = []
        for i, piece in enumerate(ids):
            letter = next((key for key, long in self.long.items() if long == [piece]), None)
            alone = letter and (i + 1 == len(ids) or self.pieces.starts_word[ids[i + 1]])
            if letter and alone and not takes_an(self.pieces.join([ids[i + 1 : i + 6]])[0]):
                spelt += self.short[letter]
            else:
                spelt.append(piece)
        return spelt
