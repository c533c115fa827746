"""The share of a treebank's sentences that come back exactly from paragraphs of five.

python scripts/sentence_splitting.py TREEBANK.conllu ...
"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from xopen import xopen

from unbraid.corpora.sentences import read_written

for name in sys.argv[1:]:
    with xopen(name, encoding="utf-8") as file:
        gold = [line[9:].strip() for line in file if line.startswith("# text = ")]
    gold = [text for text in gold if re.search(r"[.!?。！？]\W?$", text)]  # the rest end unmarked
    space = "" if gold[0].endswith("。") or gold[1].endswith("。") else " "
    paragraphs = (space.join(gold[start : start + 5]) for start in range(0, len(gold), 5))
    with TemporaryDirectory() as folder:
        Path(folder, "text.txt").write_text("\n\n".join(paragraphs), "utf-8")
        found = {each[-2] for each in read_written(Path(folder, "text.txt"))}
    print(
        Path(name).name, f"{sum(' '.join(text.split()) in found for text in gold) / len(gold):.3f}"
    )
