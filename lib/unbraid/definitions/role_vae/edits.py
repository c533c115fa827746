"""Edits that keep a definition grammatical: each is made in whole phrases, or not at all."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Self

from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.role_vae import pasting
from unbraid.definitions.role_vae.inflection import Unfit, is_adverb
from unbraid.definitions.role_vae.phrasing import Phrased, bare, form
from unbraid.definitions.splicing import HEAD, replaced

_LIGHT_VERBS = frozenset({"be", "become", "make", "cause", "get", "give", "have", "put", "take"})


class Edit(str):
    """An edited definition; or, if the edit was not `made`, the original and the `reason`."""

    reason: str | None

    def __new__(cls, text: str, reason: str | None = None) -> Self:
        edit = super().__new__(cls, text)
        edit.reason = reason
        return edit

    @property
    def made(self) -> bool:
        return self.reason is None

    def __repr__(self) -> str:
        return repr(str(self)) if self.made else f"<not made, as {self.reason}: {str(self)!r}>"


def edited(action: str, source: Phrased, donor: Phrased | None, factor: str) -> Edit:
    """One "swap", "add" or "drop". A drop has no donor."""
    try:
        changes = [*_changes(action, source, donor, factor)]
        text = replaced(source, changes)
        _check(source, changes, text)
    except Unfit as unfit:
        return Edit("".join(source.cut), str(unfit))
    return Edit(source.whole(text))


def _changes(
    action: str, source: Phrased, donor: Phrased | None, name: str
) -> Iterator[pasting.Change]:
    factor = HEAD if name == source.factor_of.get(v.SUPERTYPE) else name
    for who, each in (("text", source), ("donor", donor)):
        if each and each.fault:
            raise Unfit(f"the {who} {each.fault}")
    if not (donor or source).of(factor):
        raise Unfit(f"the model finds no {name} in the {'donor' if donor else 'text'}")
    if action == "add" and source.of(factor):
        raise Unfit(f"the text has its own {name}")
    if not donor and factor == HEAD:
        raise Unfit(f"a definition needs its {name}")
    if donor and donor.text == source.text:
        return
    if donor and donor.pos != source.pos:
        raise Unfit(f"the text defines a {source.pos} and the donor a {donor.pos}")
    governed = source.pos == "verb" and factor in (HEAD, source.factor_of.get(v.QUALITY))
    if governed and _complement(source) != (_complement(donor) if donor else ""):
        raise Unfit("the verb would not have the complement that it takes")
    if donor and factor == HEAD:
        yield from pasting.head(source, donor)
    else:
        for part in (pasting.before, pasting.after, pasting.apart):
            yield from part(source, donor, factor)


def _complement(verb: Phrased) -> str:
    """The kind of thing that a verb's head is followed by; "" for nothing that it needs."""
    if light := _LIGHT_VERBS.intersection(bare(verb.words(verb.head))[-1:]):
        return min(light)
    after = [word for word in bare(verb.text[verb.head.end : verb.end]) if not is_adverb(word)]
    if not after or after[0] in v.JOINERS | v.FUNCTION_WORDS - {"to", "of", "that", "into"}:
        return ""
    return after[0] if after[0] in v.FUNCTION_WORDS else form(after) or "object"


def _check(source: Phrased, changes: list[pasting.Change], text: str) -> None:
    for start, end, new in changes:
        for part in (new, source.text[start:end]):
            uneven = any(part.count(a) != part.count(b) for a, b in ("()", "[]", "“”"))
            if uneven or part.count('"') % 2:
                raise Unfit("a bracket or a quotation would be cut in two")
    old, now = ({a for a, b in pairwise(bare(each)) if a == b} for each in (source.text, text))
    if now - old:
        raise Unfit(f"'{min(now - old)}' would stand twice in a row")
