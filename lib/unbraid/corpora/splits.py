"""Train, validation and test splits that never put one gloss on both sides."""

import re
import unicodedata
from hashlib import blake2b

import numpy as np
import pandas as pd

from unbraid.runtime.errors import InputError

# The headwords whose generated definitions Carvalho et al. (2023) show in their Table 5.
RESERVED_HEADWORDS = frozenset({"repulse", "colonise", "involve", "mitochondrion", "heat"})

# Their glosses in WordNet 3.0. Listing them keeps them out of training in a table that has the
# gloss under a synonym only: a sample of WordNet, or a corpus that borrows from it.
RESERVED_GLOSSES = (
    "an instance of driving away or warding off",
    "force or drive back",
    "cause to move back by force or influence",
    "be repellent to; cause aversion in",
    "settle as colonists or establish a colony (in)",
    "settle as a colony; of countries in the developing world",
    "make complex or intricate or complicated",
    "occupy or engage the interest of",
    "require as useful, just, or proper",
    "contain as a part",
    "have as a necessary feature",
    "connect closely and often incriminatingly",
    "engage as a participant",
    "an organelle containing enzymes responsible for producing energy",
    "utility to warm a building",
    "the trait of being intensely emotional",
    "the presence of heat",
    "the sensation caused by heat energy",
    "a preliminary race in which the winner advances to a more important race",
    "a form of energy that is transferred by a difference in temperature",
    "applies to nonhuman mammals: a state or period of heightened sexual arousal and activity",
    "make hot or hotter",
    "gain heat or get hot",
    "arouse or excite feelings and passions",
    "provide with heat",
)

_OPENING = re.compile(r"[\W_]*(?:(?:an?|the|to)[\W_]+(?=[^\W_]))*")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_ASCII_NOT_A_LETTER = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def gloss_key(text: str) -> str:
    """The letters and digits of a gloss, lower-cased, after any opening article or "to"."""
    text = unicodedata.normalize("NFKC", text).casefold()
    text = _OPENING.sub("", text, count=1)
    if text.isascii():  # the same result, several times faster
        return text.encode().translate(None, _ASCII_NOT_A_LETTER).decode()
    return _NOT_A_LETTER.sub("", text)


def assign_splits(
    table: pd.DataFrame, *, valid: float = 0.05, test: float = 0.1, seed: int = 0
) -> pd.Series:
    """Give each row of a definitions table "train", "valid" or "test", by a hash of its gloss.

    The split follows from the gloss and the seed, so it holds across corpora, samples and row
    orders. The one exception: a gloss that `table` gives to a reserved headword is in test, in
    every row that has it.
    """
    if not (valid >= 0 and test >= 0 and valid + test < 1):
        raise InputError(
            f"The shares valid={valid} and test={test} must be 0 or more and leave some "
            "definitions for training (their sum must be under 1)."
        )
    keys = [gloss_key(text) for text in table["text"].tolist()]
    draws = uniform(keys, seed)
    # Test comes first on the unit interval, so changing `valid` leaves the test set as it is.
    splits = np.where(draws < test, "test", np.where(draws < test + valid, "valid", "train"))

    reserved = set(map(gloss_key, RESERVED_GLOSSES))
    for key, terms in zip(keys, table["terms"].tolist(), strict=True):
        if terms is not None and not RESERVED_HEADWORDS.isdisjoint(map(str.casefold, terms)):
            reserved.add(key)
    splits[np.array([key in reserved for key in keys], dtype=bool)] = "test"
    return pd.Series(splits, index=table.index, name="split")


def uniform(keys: list[str], seed: int) -> np.ndarray:
    """A number in [0, 1) for each key, the same on every machine and in every process."""
    digests = b"".join(blake2b(f"{seed}:{key}".encode(), digest_size=4).digest() for key in keys)
    return np.frombuffer(digests, dtype=">u4") / 2**32
