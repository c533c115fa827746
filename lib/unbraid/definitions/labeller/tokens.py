"""Splitting a gloss into tokens. Only white space is lost."""

import re

# Combining accents are not word characters to `re`.
_LETTER = r"[\w\u0300-\u036f]"
_TOKEN = re.compile(
    rf"""
      (?:[^\W\d_]\.){{2,}}(?!\w)                        # e.g.  U.S.
    | (?:etc|esp|St|Mt|Mr|Mrs|Dr|Jr|Sr|vs|cf|ca|viz)\.
    | [A-Z]\.(?=\s[A-Z][a-z.])                          # an initial
    | {_LETTER}+
      (?:(?:[-‐‑'’/^&]|(?<=\d)[.,:–](?=\d)){_LETTER}+)*  # sea-green  one's  1,000.5
    | -{{2,}} | \.{{3}} | \S
    """,
    re.VERBOSE,
)


def tokenise(text: str) -> list[str]:
    """Words and punctuation marks; hyphenated words, possessives and numbers stay whole."""
    return _TOKEN.findall(text)


def is_word(token: str) -> bool:
    return any(character.isalnum() for character in token)
