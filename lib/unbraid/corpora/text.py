"""Text as its reader sees it."""

import re
import unicodedata

# Controls other than white space, and Unicode's default-ignorable characters other than _SHAPERS.
_HIDDEN = re.compile(
    "\x1b\\[[0-9;]*[mK]|"  # a terminal's colours
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u200b"
    "\u200e\u200f\u202a-\u202e\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb"
    "\U0001d173-\U0001d17a\U000e0001]"
)
# Joiners, variation selectors and the tags of flags choose the shape of what they follow.
_SHAPERS = "\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f\U000e0100-\U000e01ef"
# They do nothing after a space, a punctuation mark, or a Latin, Greek or Cyrillic letter.
_SHAPELESS = "\\s\x00-\xa8\xaa-\xad\xaf-\u052f\u1e00-\u1fff\u2010-\u203b\ufb00-\ufb06"
_KEYCAP = "\u20e3"
_IDLE = re.compile(f"[{_SHAPERS}](?<![^{_SHAPELESS}].)[{_SHAPERS}]*+(?!{_KEYCAP})")
HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def visible(text: str) -> str:
    """Without soft hyphens, zero-width spaces, direction marks and other invisible characters.

    The joiners that Persian, Indic scripts and emoji are spelt with stay, as does white space.
    """
    if text.isascii() and text.isprintable():
        return text
    return _IDLE.sub("", _HIDDEN.sub("", text))


def tidy(text: str) -> str:
    """Visible text with single spaces and composed accents, however it was saved."""
    text = " ".join(visible(text).split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)
