"""Whether a text holds someone's contact details, which no example should show."""

import re

_STREETS = (
    "Street St Road Rd Avenue Ave Boulevard Blvd Drive Dr Lane Ln Way Court Ct Place Plaza Square "
    "Parkway Pkwy Highway Hwy Terrace Circle Crescent Center Centre"
)
_STREET = "|".join([*_STREETS.split(), *_STREETS.upper().split()])
# A treebank's words are joined by spaces, so a space may stand on either side of any mark.
_PATTERNS = (
    r"\S@\w|@ ?[\w-]+ ?\. ?[a-z]",  # e-mail
    r"(?<![\d.,])\d{3} ?[-./)] ?\d{3} ?[-./]? ?\d{4}\b|\b\d{3} \d{3,4} \d{4}\b",  # telephone
    r"\b\d{3} ?- ?\d{4}\b|\+ ?\d(?:[ ().-]*\d){7}|(?<![\d.,])\b0\d(?:[ ().-]*\d){7}|\b\d{10,11}\b",
    r"(?i:\b(?:tel|phone|telephone|fax|cell|mobile|pager|ext|extension)\b[ .:#(+]*\d)",
    r"\b[xX] ?-? ?\d(?: ?- ?)?\d{4}\b|\b[A-Z][a-z]+ \d{5}\b",  # an extension, or a name with one
    rf"(?:\d[A-Za-z]?|\bOne) (?:(?:[A-Z]|\d+[a-z]{{2}})[\w.]* (?:\. )?){{1,4}}(?:{_STREET})\b",
    r"\b[A-Z][a-z]+ ?, \d\d ?, (?:of )?[A-Z]",  # a name, an age and a home town
    r"(?i:\bp ?\.? ?o ?\.? box\b|\b(?:suite|apt|apartment) ?[.#]? ?\d)",
    r"\b[A-Z]{2} ?,? \d{5}\b",  # postal codes of the US,
    r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b",  # Britain and Canada
)
_CONTACT = re.compile("|".join(_PATTERNS))


def has_contact_details(text: str) -> bool:
    """An e-mail address, a telephone number or a postal address. In doubt, it says yes."""
    return bool(_CONTACT.search(" ".join(text.split())))
