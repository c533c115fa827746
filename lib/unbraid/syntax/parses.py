"""Automatic trees, from spaCy; and the ones that ship in the package."""

import gzip
from collections.abc import Sequence
from pathlib import Path

from unbraid.corpora.segments import split_words
from unbraid.corpora.sentences import sample_sentences
from unbraid.corpora.treebanks import Tree, read_trees, to_conllu
from unbraid.corpora.wordnet import read_synsets
from unbraid.runtime import english
from unbraid.runtime.files import write_bytes

EXAMPLES_FILE = Path(__file__).parents[1] / "data" / "wordnet_examples.conllu.gz"


def parse(sentences: Sequence[list[str]]) -> list[Tree]:
    """spaCy's tags and tree for each sentence, with the words kept as given."""
    nlp = english.pipeline()
    from spacy.tokens import Doc

    with nlp.memory_zone():
        docs = (
            Doc(nlp.vocab, words=words, sent_starts=[i == 0 for i in range(len(words))])
            for words in sentences
        )
        return [
            Tree(
                words=[token.text for token in doc],
                tags=[token.tag_ for token in doc],
                heads=[0 if token.head == token else token.head.i + 1 for token in doc],
                labels=[token.dep_.lower() for token in doc],
            )
            for doc in nlp.pipe(docs, batch_size=128)
        ]


def examples() -> list[Tree]:
    """WordNet's longer example sentences with automatic trees, in a fixed random order."""
    return read_trees(EXAMPLES_FILE)


def rebuild_examples(wordnet_folder: Path) -> None:
    """Parse the examples again from WordNet's database files."""
    synsets = read_synsets(wordnet_folder, ("noun", "verb", "adj", "adv"))
    texts = (text.strip() for synset in synsets for text in synset.examples)
    written = (t[0].upper() + t[1:] + "." * t[-1].isalnum() for t in texts if t and "--" not in t)
    trees = parse(sample_sentences(map(split_words, written), 20_000, shortest=10, longest=24))
    # Many examples are phrases. A sentence has a verb at its root, and that verb has a subject.
    whole = [
        tree
        for tree in trees
        if tree.tags[root := tree.heads.index(0)].startswith("VB")
        and any(h == root + 1 and "subj" in d for h, d in zip(tree.heads, tree.labels, strict=True))
    ]
    write_bytes(EXAMPLES_FILE, gzip.compress(to_conllu(whole[:5000]).encode(), mtime=0))
