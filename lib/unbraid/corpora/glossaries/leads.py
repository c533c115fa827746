"""The defining clause of an encyclopedia's lead: what follows "X is" in its first sentence."""

import html
import re
import unicodedata
from typing import NamedTuple

from unbraid.corpora.text import tidy

_MOST_CHARACTERS = 3000
_BRACKETS = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\])")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|'{2,}")
_STOP = re.compile(r"""[.!?]["”']?(?= ["“']?[^\sa-z,;]|$)|(?<=[a-z]{3})\.(?=[A-Z][a-z]+ )""")
_ABBREVIATION = re.compile(
    r"(?:(?<![\w'/+-])[A-Z]|\b(?:[A-Za-z]\.)+[A-Za-z]|\b(?:Mrs?|Ms|Dr|St|Ste|Mt|Ft|Jr|Sr|Prof|Rev|"
    r"Gen|Col|Lt|Sgt|Capt|Hon|Rt|Inc|Ltd|Co|Corp|Bros|No|no|Op|op|Vol|vs?|ca?|fl|lit|pl|approx|"
    r"Ph\.D|etc))$"
)
_OPENER = re.compile(r" (?:The|It|Its|He|His|She|Her|They|Their|This|These|In|As|At|An?|With) ")
_COPULA = re.compile(
    r"(?<!\bwhich)(?<!\bthat)(?<!\bwho)(?<!\bit)(?<!\bwhat) "
    r"(is|was|are|were|refers to|refer to|denotes)\b,? "
)
_LEAD_IN = re.compile(
    r"(?:(?:in|according to|by|as|at|for) [^,]{1,60}, )?"
    r"(?:(?:also|now|today|often|still|both|either|perhaps|\w+ly),? (?=an? |the |one |defined ))?"
    r"(?:defined as )?"
)
_DETERMINER = re.compile(r"(?:an?|the|one|any|each|some|two|three|four|those|part of) ")
_NOT_NOUN = re.compile(
    r"(?:\w+ly |also |often |now |best |well |most |first |still |sometimes )*"
    r"(?:(?:in|on|at|of|for|from|to|by|with|as|about|among|between|under|not|no|when|where|how|"
    r"what|that|so|very|more|less|born|said|known|thought|found|made|held|built|taken|given|seen|"
    r"written|fought|begun|set|home|becoming|being|dependent|similar|able|"
    r"\w+ed \w+ly|\w+ed (?:an?|the|in|on|at|of|for|from|to|by|with|as|into|"
    r"after|when|between|during|through|throughout|around|under|and|\d+))\b)"
)
_SUBORDINATE = re.compile(r"\b(?:that|which|who|when|where|whereby|if|because|while|although)\b")
_UNFINISHED = re.compile(r" (?:the|an?|of|that|which)$")
_DUMMY = re.compile(r"(?i)(?:^|, )(?:this|these|there|here|below|the following|following)\b")
_LIST_TITLE = re.compile(r"(?:Lists?|Index|Outline|Timeline|Glossary) of |.*\(disambiguation\)$")
_SIGNPOST = re.compile(
    r"\b(?:may|can|might)(?: \w+)? (?:refer|mean)\b|refers? to:$|^This is an? (?:\w+ )?list\b"
)
_SMALL_WORDS = frozenset({"the", "of", "and", "in", "a", "an", "for", "on", "to"})


class Clause(NamedTuple):
    """The clause, or the reason why there is none."""

    text: str = ""
    reason: str = ""


def term_of(title: str) -> str:
    """A page's title without the brackets that tell it from its namesakes."""
    return re.sub(r"(?<=.) \([^()]*\)$", "", tidy(title))


def defining_clause(title: str, lead: str) -> Clause:
    sentence = first_sentence(lead)
    if not sentence:
        return Clause(reason="no text")
    if _LIST_TITLE.match(title) or _SIGNPOST.search(sentence):
        return Clause(reason="list or disambiguation page")
    for copula in _COPULA.finditer(sentence):
        subject, rest = sentence[: copula.start()], sentence[copula.end() :]
        if _DUMMY.search(subject) and not subject.startswith(term_of(title)):
            break
        if _SUBORDINATE.search(subject.replace(term_of(title), "").rpartition(",")[2]):
            continue
        if not _is_about(subject, title):
            return Clause(reason="first sentence is about something else")
        if rest.endswith(":") and len(rest.split()) < 8:
            return Clause(reason="list or disambiguation page")
        clause = rest[_LEAD_IN.match(rest).end() :].strip(" ,;:")  # type: ignore[union-attr]
        if _is_noun_phrase(clause):
            return Clause(clause)
        # A later copula is the main one only if this one is in an aside: "X, as he was known, is".
        if "," not in subject or "," not in rest:
            break
    return Clause(reason="no defining clause")


def first_sentence(lead: str) -> str:
    """Without brackets, markup and its final stop."""
    text = tidy(_MARKUP.sub("", html.unescape(lead[:_MOST_CHARACTERS])))
    for _ in range(5):
        text = _BRACKETS.sub("", text)
    text = re.sub(r" (?=[,;.](?: |$))", "", text.replace(" )", "").replace(")", ""))
    text = re.sub(r",(?: ?,)+", ",", text)
    text = re.sub(r"—(?=(?:is|was|are|were) )", " ", text)  # the end of an aside
    for stop in _STOP.finditer(text):
        before, after = text[: stop.start()], text[stop.end() :]
        is_short = stop[0][0] == "." and _ABBREVIATION.search(before[-12:]) is not None
        has_verb = _COPULA.search(before) is not None
        if after and (is_short or stop[0][0] != ".") and not (has_verb and _OPENER.match(after)):
            continue
        keeps_mark = stop[0][0] != "." or (is_short and not re.search(r" [A-Z]$", before))
        return before + (stop[0] if keeps_mark else stop[0][1:])
    return text


def _is_about(subject: str, title: str) -> bool:
    """Whether the subject names the title, allowing for plurals and fuller or other names."""
    wanted, present = _stems(term_of(title).split(", ")[0]), _stems(subject)
    if not wanted:
        return True
    shared = sum(any(word.startswith(stem) for word in present) for stem in wanted)
    if shared == len(wanted) or "".join(wanted) in "".join(word[0] for word in present):
        return True
    # "Economy of Chad" is not defined by "Chad is a country".
    if re.match(r"[A-Z]\w+(?: [a-z]+)* (?:of|in) ", title):
        return any(word.startswith(wanted[0]) for word in present)
    return 2 * shared >= len(wanted) or present == wanted[-1:]  # "Tacitus was ..."


def _stems(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    words = [word for word in re.findall(r"[a-z0-9]+", plain) if word not in _SMALL_WORDS]
    return [word if len(word) < 4 else word[: min(5, len(word) - 1)] for word in words]


def _is_noun_phrase(clause: str) -> bool:
    # A lead that ends in the middle of a phrase went on in a list or a formula.
    if " " not in clause or (len(clause) < 30 and _UNFINISHED.search(clause)):
        return False
    return bool(_DETERMINER.match(clause)) or not _NOT_NOUN.match(clause)
