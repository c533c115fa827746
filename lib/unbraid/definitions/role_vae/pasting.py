"""Where a donor's phrases go in a text, and what must change with them. Each may be `Unfit`."""

import re
from collections.abc import Iterator

from unbraid.corpora import lexicon
from unbraid.definitions.labeller import vocabulary as v
from unbraid.definitions.role_vae.inflection import (
    Unfit,
    is_adjective,
    is_adverb,
    is_participle,
    is_uncountable,
    noun_in_number,
    phrase_in_number,
    uses,
)
from unbraid.definitions.role_vae.phrasing import Phrased, bare
from unbraid.definitions.splicing import Span, takes_an

Change = tuple[int, int, str]  # start, end and new text, in characters
_DEFINITE = re.compile(r"\b(most|least|first|second|third|last|same|only|\w+most|\w{3,}est)\b")
_JOINT = re.compile(r"[\s,]*(?:(?:and|or|but)\s+)?")
_GRADES = v.DEGREES | v.HEDGES | {"slightly", "relatively", "fairly", "moderately", "partly"}
_PEOPLE = ("person", "people", "individual", "someone", "somebody", "anyone", "one")
# The noun of each of the heads in "shrubs (PO:1), trees or bodies of water".
_NOUNS = re.compile(r"(?<!\S)(?<!of )[^\s,()]+(?=(?: \([^()]*\))?(?:,| (?:and|or|and/or|of) |$))")


def head(source: Phrased, donor: Phrased) -> Iterator[Change]:
    """The donor's head in the source's number, so that all else still agrees."""
    _, start, end = source.head
    words = donor.words(donor.head)
    if source.pos == "verb":
        yield start, end, words
        return
    if donor.noun in v.PRONOUN_HEADS and (start or source.plural):
        raise Unfit(f"'{donor.noun}' takes no article, modifier or plural")
    counted = donor.plural or donor.article in ("a", "an") or not is_uncountable(donor.noun)
    if not counted and (source.plural or source.article in ("a", "an")):
        raise Unfit(f"'{donor.noun}' may not be countable")
    words = re.sub(r"(?<= )(?:an?|the) ", "", words)
    if donor.plural != source.plural:
        words = _NOUNS.sub(lambda noun: noun_in_number(noun[0], source.plural), words)
    needs_article = donor.article or donor.plural or source.cut.opening.rstrip()[-1:].isalpha()
    determined = source.article or source.determiner or source.plural
    if counted and needs_article and not determined and donor.noun not in v.PRONOUN_HEADS:
        yield 0, 0, "an " if takes_an(source.text if start else words) else "a "
    yield start, end, words
    for span in source.on("after")[:1]:
        yield span.start, span.end, _relative(source.words(span), donor)


def _relative(clause: str, about: Phrased) -> str:
    """The clause with a "who" or "which" that suits the noun."""
    openers = {about.words(span).split()[0] for span in about.on("after")}
    person = lexicon.word_class(about.noun, "noun") == "noun.person" or about.noun in _PEOPLE
    if "who" in openers or (person and openers.isdisjoint(("that", "which"))):
        return re.sub(r"^which\b", "who", clause)
    return re.sub(r"^whom?\b", "that", clause)


def before(source: Phrased, donor: Phrased | None, factor: str) -> Iterator[Change]:
    """Before the head stand a determiner, then modifiers; an adverb there needs its adjective."""
    old, own = source.on("before", factor), source.determiner
    given = " ".join(map(donor.words, donor.on("before", factor))) if donor else ""
    loses = bool(own and old and old[0].start == 0)
    if donor and donor.determiner and given.startswith(donor.determiner):
        if donor.plural != source.plural or source.noun in v.PRONOUN_HEADS:
            raise Unfit(f"'{given}' does not agree in number with '{source.noun}'")
        if own and not loses:
            raise Unfit(f"the text already opens with '{own}'")
        old = old if loses else [Span(factor, 0, len(source.article)), *old]
    elif loses and (source.cut.opening or not (source.plural or is_uncountable(source.noun))):
        if source.plural:
            raise Unfit(f"'{source.noun}' would be left with no determiner")
        rest = given or source.text[old[0].end :]
        given = f"{'an' if takes_an(rest) else 'a'} {given}".strip()
    elif donor and given:
        _check_modifier(source, donor, given)
    if given and not old:
        later = [span for span in source.on("before") if not (own and span.start == 0)]
        start = [*later, source.head][0].start
        old = [Span(factor, start, start)]
    for span in old:
        yield _modifier(source, span, given if span is old[0] else "")


def _check_modifier(source: Phrased, donor: Phrased, given: str) -> None:
    words = bare(given) or [""]
    definite = donor.article == "the" != source.article and _DEFINITE.search(given)
    stump = not (v.FUNCTION_WORDS | v.JOINERS).isdisjoint((words[0], words[-1]))
    owner = words[-1].endswith(("'s", "’s")) and not source.article
    if definite or stump or owner or words[0].isdigit() or source.noun in v.PRONOUN_HEADS:
        raise Unfit(f"'{given}' cannot stand before '{source.noun}'")


def _modifier(source: Phrased, span: Span, given: str) -> Change:
    """One span before the head, replaced, put in if it is empty, or cut with what ties it on."""
    _, start, end = span
    if not given:
        end = _JOINT.match(source.text, end).end()  # type: ignore[union-attr]
    left, right = bare(source.text[:start])[-1:], bare(source.text[end : source.head.start])
    pairs = [(left, bare(given) or right), (bare(given)[-1:], right)]
    for adverb, following in pairs if source.pos == "noun" else []:
        if adverb and is_adverb(adverb[0]) and not (following and is_adjective(following[0])):
            raise Unfit(f"'{adverb[0]}' would have no adjective to modify")
    last = "".join(bare(given)[-1:])
    if right and is_adverb(last) and last not in _GRADES and not is_participle(right[0]):
        raise Unfit(f"'{last}' cannot modify '{right[0]}'")
    if not (given or right) and (tie := source.lead(span)).strip():
        return start - len(tie), end, " "  # "a small and | common | weed"
    return start, end, given + " " * (start == end)


def after(source: Phrased, donor: Phrased | None, factor: str) -> Iterator[Change]:
    """After the head come its "of", then other phrases, then a clause with its circumstances."""
    old, new = source.on("after", factor), donor.on("after", factor) if donor else []
    if donor and new:
        given, kind = _given(source, donor, new).strip(), donor.form(new[0])
        inside = bool(old) and source.in_clause(old[0])
        if source.pos == "noun":
            given = _relative(phrase_in_number(given, donor.plural, source.plural), source)
            if inside and kind == "of" and factor == source.factor_of.get(v.LOCATION):
                given, kind = re.sub(r"\bof\b", "in", given, count=1), "phrase"  # "lives in Asia"
            if not kind or (inside and kind not in ("phrase", "time")):
                raise Unfit(f"'{given}' is no phrase that can stand there")
        if "," in donor.lead(new[0]) and is_adverb(given.split()[0]):
            kind = "aside"
        elif donor.in_clause(new[0]) and factor == source.factor_of.get(v.TIME):
            kind = "time"
        if old and _suits(source, old[0], kind):
            start, end, new_text = old[0].start, old.pop(0).end, given
        else:
            start, end, new_text = _placed(source, given, kind, factor)
        later = [span for span in source.on("after") if span.start >= end and span not in old]
        if kind != "clause" and later and _has_relative(given):
            raise Unfit(f"'{source.words(later[0])}' would be cut off from its noun")
        closes = later and "," in given and not source.lead(later[0]).strip()
        yield start, end, new_text + ("," if closes else "")
    for span in old:
        yield _removed(source, span, bool(new))


def _has_relative(text: str) -> bool:
    return not v.RELATIVES.isdisjoint(bare(text))


def _ends_in_verb(words: list[str]) -> bool:
    """Whether a clause that stopped here might be a stump: "that grows", "found mainly"."""
    last = "".join(words[-1:])
    other = max(uses(last, "verb"), uses(last, "adj")) > uses(last, "noun")
    return other or is_participle(last) or is_adverb(last) or len(words) < 3


def _given(source: Phrased, donor: Phrased, own: list[Span]) -> str:
    """The donor's phrases after the head, with whatever is needed to complete a clause."""
    if donor.form(own[0]) != "clause":
        # Only the first of a clause's circumstances is sure to stand without the words between.
        later = [span for span in own[1:] if donor.form(span) and not donor.in_clause(span)]
        return " ".join(map(donor.words, [own[0], *later]))
    kept = {span.factor for span in source.on("after") if source.in_clause(span)}
    start, end = own[0].start, own[-1].end
    for span in donor.on("after"):
        if span.start > end:
            if span.factor in kept - {own[0].factor} or not _ends_in_verb(
                bare(donor.text[start:end])
            ):
                break
            end = span.end
    return donor.text[start:end]


def _suits(source: Phrased, slot: Span, kind: str) -> bool:
    """Whether a phrase of this kind can take that one's place."""
    if kind == "aside":
        return False
    if source.pos == "verb" or source.in_clause(slot) or kind == source.form(slot):
        return True
    last = slot == source.on("after")[-1]
    return kind != "time" and (kind != "clause" or last) and not source.lead(slot).strip()


def _placed(source: Phrased, given: str, kind: str, factor: str) -> Change:
    """Where a phrase goes if it takes no other's place."""
    spans = [span for span in source.on("after") if span.factor != factor]
    clauses = [source.words(span) for span in spans if source.form(span) == "clause"]
    related = any(_has_relative(source.words(span)) for span in spans)
    end, tie = [source.head, *source.on("after")][-1].end, ", " if kind == "aside" else " "
    if source.pos == "verb":
        end = source.head.end if factor == source.factor_of.get(v.QUALITY) else end
    elif kind == "time" and not clauses:
        raise Unfit(f"the text has no clause for '{given}' to go with")
    elif kind == "clause" and (clauses or related):
        # A second clause is about the head too, and not about the first one's last noun.
        tie = " and " if related and v.RELATIVES.intersection(bare(given)[:2]) else ", "
    elif kind == "clause" and spans and "," in source.words(spans[-1]):
        tie = ", "
    elif kind in ("of", "phrase", "state") and factor != source.factor_of.get(v.PURPOSE):
        end = source.head.end
        for span in spans:
            nearer = kind == "of" and span.factor == source.factor_of.get(v.ORIGIN)
            plain = source.form(span) == "of" and not _has_relative(source.words(span))
            if nearer or not plain or span.start > end + 1:
                break
            end = span.end
    return end, end, tie + given


def _removed(source: Phrased, span: Span, moved: bool) -> Change:
    spans = [source.head, *source.on("after")]
    index = spans.index(span)
    previous, following = source.words(spans[index - 1]), spans[index + 1 : index + 2]
    if source.in_clause(span) and source.form(span) and _ends_in_verb(clause := bare(previous)):
        last = "".join(clause[-1:])
        if not is_participle(last) or last in v.SITUATED | v.INTENDED or len(clause) < 2:
            raise Unfit(f"'{previous}' would be cut short")
    for each in following if source.form(span) == "clause" else []:
        free = source.form(each) == "phrase" or source.words(each).startswith("during ")
        if source.in_clause(each) and (moved or not free):
            raise Unfit(f"'{source.words(each)}' would be left without its clause")
    if following and not source.lead(span).strip() and not source.in_clause(span):
        return span.start, following[0].start, ""  # and the "and" or comma that tied the next on
    return span.start - len(source.lead(span)), span.end, ""


def apart(source: Phrased, donor: Phrased | None, factor: str) -> Iterator[Change]:
    """A closing aside in brackets, or a remark after a semicolon or in a sentence of its own."""
    for span in source.on("apart", factor):
        yield len(source.text[: span.start].rstrip().rstrip(";:.")), span.end, ""
    if not donor:
        return
    for span in donor.on("apart", factor):
        given = phrase_in_number(donor.words(span), donor.plural, source.plural)
        if span.start < donor.end:
            yield source.end, source.end, f" {given}"
        else:
            end = len(source.text.rstrip().removesuffix("."))
            yield end, end, donor.text[donor.end : span.start].strip()[-1:] + f" {given}"
