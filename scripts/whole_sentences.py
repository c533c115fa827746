"""How often the labeller finds the genus of a whole-sentence definition.

    python scripts/whole_sentences.py po.obo.gz lead_paragraphs.tsv.gz [--dev]

An ontology's definitions are put behind each kind of lead, and judged by the `is_a` parent that
they open with. Wikipedia's paragraphs are labelled as written, and judged by the shipped heads.
Odd ids are for reporting. `--dev` takes the even ones, and prints the misses.
"""

import gzip
import re
import sys
from collections.abc import Iterator

import pandas as pd

from unbraid import label_roles
from unbraid.definitions import shipped
from unbraid.definitions.labeller import Labelled, leads, tokenise
from unbraid.definitions.splicing import mend_articles

LEADS = [
    "",
    "A {} is ",
    "The {} (PO) is ",
    "In botany, a {}, or unit, is ",
    "{} refers to ",
    '"{}" means ',
    "A {} is defined as ",
    "{}: ",
]


def ontology(path: str, parity: int) -> Iterator[tuple[str, str, str]]:
    """Term, definition and genus: the head noun of the parent that the definition names first."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        stanzas = [each for each in file.read().split("\n\n") if each.startswith("[Term]")]
    for stanza in stanzas:
        tags = dict(re.findall(r"^(\w+): (.*)", stanza, re.MULTILINE))
        text = re.match(r'"(.*)" \[', tags.get("def", ""))
        if not text or int(tags["id"][3:]) % 2 != parity:
            continue
        for parent in re.findall(r"^is_a: .* ! (.*)", stanza, re.MULTILINE):
            if re.match(rf"An? {re.escape(parent)}\b", text[1]):
                yield tags["name"], text[1], parent.split(" of ")[0].split()[-1]
                break


def supertype(labelled: Labelled) -> list[str]:
    pairs = zip(labelled.tokens, labelled.roles, strict=True)
    return [token.lower() for token, role in pairs if role == "SUPERTYPE"]


def report(name: str, terms: list[str], texts: list[str], heads: list[str], dev: bool) -> None:
    # The baseline cuts at the first "is" or its like, and leaves the rest to the labeller.
    cut = [
        re.split(r" (?:is|are|was|were|means|refers to) |: ", text, maxsplit=1) for text in texts
    ]
    results = {
        "with the term": label_roles(texts, terms=terms),
        "without": label_roles(texts),
        "baseline": label_roles([parts[-1] for parts in cut]),
    }
    shares = []
    for way, labelled in results.items():
        right = [
            head.lower() in supertype(each) for each, head in zip(labelled, heads, strict=True)
        ]
        shares.append(f"{way} {sum(right) / len(right):.1%}")
        for text, each, hit in zip(texts, labelled, right, strict=True):
            if dev and not hit and way != "baseline":
                print("   ", way, supertype(each), text[:160])
    print(f"{name} ({len(texts)}):", ", ".join(shares))


def main(obo: str, paragraphs: str, dev: bool) -> None:
    entries = pd.DataFrame(ontology(obo, int(not dev)), columns=["term", "text", "head"])
    entries = entries.sample(min(len(entries), 50 * len(LEADS)), random_state=0)
    for number, lead in enumerate(LEADS):
        terms, texts, heads = entries.iloc[number :: len(LEADS)].T.to_numpy().tolist()
        pairs = zip(terms, texts, strict=True)
        texts = [mend_articles(lead.format(term)) + "a" + text[1:] for term, text in pairs]
        report(repr(lead), terms, [text[0].upper() + text[1:] for text in texts], heads, dev)
    if not dev:
        pages = pd.read_csv(
            paragraphs, sep="\t", names=["id", "title", "text"], quoting=3, dtype=str
        )
        pages = pages.merge(shipped.wikipedia_heads())
        report("Wikipedia", *(list(pages[name]) for name in ("title", "text", "head")), dev)
    wordnet = shipped.wordnet()
    found = sum(bool(leads.lead_length(tokenise(text))) for text in wordnet["text"])
    print(f"WordNet: a lead in {found} of {len(wordnet)} glosses")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], "--dev" in sys.argv)
