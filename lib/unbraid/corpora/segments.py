"""Raw text as words, sentences and paragraphs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from unbraid.corpora.text import visible

_SHORT_FORMS = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Lt|Capt|Rev|No|vs|ca|cf|Inc|Ltd|Co"
_WORD = re.compile(
    rf"""(?x) (?:[A-Za-z]\.){{2,}} | \b(?:{_SHORT_FORMS}|[A-HJ-Z])\.(?=\s+\w) | \d+(?:[.,:]\d+)+
    | \w+?(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|re|ve|ll|d|m)\b
    | \w+(?:['’](?!(?:s|re|ve|ll|d|m)\b)\w+)? | \.{{3}} | -{{2,}} | \S"""
)
# The same rules, in an engine whose letters include the vowel signs of Indic scripts.
_ANY_WORD = regex.compile(_WORD.pattern)
_UNSPACED = regex.compile(
    r"\p{Han}|\p{Hiragana}+|[\p{Katakana}ー]+|(?=[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])\X"
)
STOPS = frozenset(".!?。！？؟۔।॥።։။។")
_PAIRED = re.compile(r"""[][(){}<>（）《》【】"“”„«»‹›「」『』]|(?<!\w)['‘’‚]|['‘’](?!\w)""")
_CLOSERS = re.compile(r"""["'“”‘’«»‹›)\]]+(?=\s|$)|[”’」』）]*""")
# No sentence ends within a word, before a comma, or before lower case unless at a bare stop.
_GOES_ON = regex.compile(r"(?<=\.)\w|\s*[,;]|(?<![.!?])\s*\p{Ll}|(?<=\bapprox\.) \d|[^\w\p{So}]*$")
_ENDED = re.compile(rf"""[{"".join(sorted(STOPS))}]["'“”‘’«»)\]]*$""")
_WIDEST_WRAP = 200  # characters


def split_words(text: str) -> list[str]:
    """Words as English treebanks have them: punctuation, hyphens and clitics stand alone."""
    return _WORD.findall(unicodedata.normalize("NFC", visible(text)))


def any_words(text: str) -> list[str]:
    """`split_words` for any script. One that has no spaces is cut into its characters."""
    if text.isascii():
        return split_words(text)
    return _ANY_WORD.findall(_UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFC", visible(text))))


def sentence_spans(paragraph: str, language: str = "en") -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends. Together they hold the whole paragraph.

    The splitter keeps whole whatever lies between two quotation marks or brackets, even stray ones,
    so it is not shown those marks. English short forms turn up in any language.
    """
    bare = _PAIRED.sub(" ", paragraph)
    ends = [
        {each["start_index"] + len(each["text"].rstrip()) for each in found}
        for found in (sentencex.get_sentence_boundaries(code, bare) for code in {language, "en"})
    ]
    start, wide = 0, {stop.end() for stop in re.finditer("[。！？]+", bare)}  # it misses "。1832"
    for end in sorted(set.intersection(*ends) | wide):
        end = _CLOSERS.match(paragraph, end).end()  # type: ignore[union-attr]
        if any(map(str.isalnum, paragraph[start:end])) and not _GOES_ON.match(paragraph, end):
            yield start, end
            start = end
    if paragraph[start:].strip():
        yield start, len(paragraph)


def soft_breaks(lines: Sequence[str]) -> list[bool]:
    """For each break between the lines of a block, whether it only wraps a paragraph.

    Wrapping breaks a line where the next word would not have fitted, and mostly within a sentence.
    A list of sentences has lines of any length, which end where their sentences do.
    """
    width, text = max(map(len, lines)), "".join(lines)
    is_paragraph = len(lines) <= 20 and text[0].isupper() and bool(_ENDED.search(text[-9:]))
    soft = [
        len(line) + len(below.partition(" ")[0]) >= 0.8 * width >= (20 if text.isascii() else 12)
        or (is_paragraph and below[0].islower() and not _ENDED.search(line[-9:]))
        for line, below in pairwise(lines)
    ]
    within = sum(
        each and not _ENDED.search(line[-9:]) for each, line in zip(soft, lines, strict=False)
    )
    has_stops = 10 * sum(map(text.count, STOPS | {":"})) >= len(lines)
    is_wrapped = 2 * within >= len(soft) and has_stops and width <= _WIDEST_WRAP
    return [each and is_wrapped for each in soft]
