"""Stage: maps that `distil` makes from raw text, judged on the trees of other sentences."""

from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import cached_property
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from unbraid.corpora.sources import PUD
from unbraid.corpora.treebanks import Tree, read_trees
from unbraid.pipeline.corpus import source_path
from unbraid.pipeline.run import Run, means
from unbraid.pipeline.syntax.treebanks import reported_trees, stored_vectors, trees
from unbraid.runtime.files import checksum, read_json, write_json
from unbraid.runtime.hub import model_identity
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.models import read_config
from unbraid.syntax.distilling import RANDOM, distil
from unbraid.syntax.neighbours import closest, open_class_words
from unbraid.syntax.search import unit
from unbraid.syntax.syntax_map import SyntaxMap

ENGLISH = "English"


@dataclass(frozen=True)
class Language:
    """Text to make a map from, and other sentences, with trees, to judge it on."""

    name: str
    text: list[list[str]]
    trees: list[Tree]

    @cached_property
    def words(self) -> pd.DataFrame:
        return open_class_words(self.trees)

    def vectors(self, run: Run, model: SyntaxMap) -> np.ndarray:
        """Of `words`, from the model's encoder and before its map."""
        own = run.but({"syntax.encoding": model.encoding.model_dump()})
        return stored_vectors(own, [tree.words for tree in self.trees]).read()[self.words.index]


def languages(run: Run) -> list[Language]:
    """English, from the run's treebank, and then `in_use.languages`, each cut in two by lot."""
    count, rng = run.settings.in_use.sentences, np.random.default_rng(0)

    def drawn(found: Sequence[Tree]) -> list[Tree]:
        return [found[at] for at in rng.permutation(len(found))]

    parts = {ENGLISH: (drawn(trees(run, "train"))[:count], reported_trees(run))}
    for given in run.settings.in_use.languages:
        path = source_path(run, given) if given in PUD else Path(given).expanduser()
        name = Path(given).name.partition(".")[0]
        name += "'" * sum(other.rstrip("'") == name for other in parts)
        run.checksums[name], rng = checksum(path), np.random.default_rng(0)
        found = drawn(read_trees(path))
        fitted = min(count, len(found) // 2)
        parts[name] = found[:fitted], found[fitted:]
        if run.settings.syntax.treebank.split == "dev":  # the trees that `distil` never reads
            parts[name] = found[:fitted], found[:fitted]
    return [Language(name, [t.words for t in text], rest) for name, (text, rest) in parts.items()]


def quiet_distil(
    run: Run, text: list[list[str]], encoder: str, filler: str | None = None
) -> SyntaxMap:
    """`unbraid.distil`, less the verdict that it prints: the map's report holds that."""
    with redirect_stderr(StringIO()):
        return distil(text, encoder, run.settings.seed, filler=filler, device=run.settings.device)


def own_map(run: Run, language: Language, encoder: str, filler: str | None = None) -> SyntaxMap:
    """The map of a language's text, stored with its report."""

    def build(folder: Path) -> None:
        model = quiet_distil(run, language.text, encoder, filler)
        model.save(folder, overwrite=True)
        write_json(folder / "report.json", model.report.to_dict())

    inputs = {"text": fingerprint(language.text), "filler": filler, "seed": run.settings.seed}
    inputs["encoder"] = fingerprint([encoder, model_identity(encoder)])
    folder = run.store.folder("distil", inputs, build)
    model = SyntaxMap.load(folder, read_config(folder))
    model.report = pd.DataFrame(read_json(folder / "report.json"))
    return model


def maps_by_language(run: Run, found: Sequence[Language]) -> dict[str, SyntaxMap]:
    """A map from each language, and the control: an English one whose words were drawn by lot."""
    encoder = run.settings.in_use.encoder
    maps = {language.name: own_map(run, language, encoder) for language in found}
    return maps | {"random fillers": own_map(run, found[0], encoder, RANDOM)}


def with_masked_words(run: Run, found: Sequence[Language]) -> pd.DataFrame:
    """Each language judged on its own map, had `in_use.filler` written the variants."""
    encoder, filler = run.settings.in_use.encoder, run.settings.in_use.filler
    maps = ({"masked words": own_map(run, language, encoder, filler)} for language in found)
    return pd.concat(judge(run, *pair) for pair in zip(maps, found, strict=True))


def judge(
    run: Run, maps: dict[str, SyntaxMap], language: Language, among: Language | None = None
) -> pd.DataFrame:
    """How often the closest word has the query's label, before and after maps of one encoder.

    Answers come from the other sentences of `language`, or from those of `among`.
    """
    first, answers = next(iter(maps.values())), among or language
    queries, pool = language.vectors(run, first), answers.vectors(run, first)

    def same_label(queries: np.ndarray, pool: np.ndarray) -> np.ndarray:
        if among is None:
            found = closest(queries, language.words)[0]
        else:
            found = (queries @ unit(pool).T).argmax(1)
        return 1.0 * (answers.words["label"].to_numpy()[found] == language.words["label"])

    raw, tables = same_label(queries, pool), []
    for name, model in maps.items():
        after = same_label(queries @ model.matrix.numpy(), pool @ model.matrix.numpy())
        shares = pd.DataFrame({"raw": raw, "distilled": after, "gain": after - raw})
        tables.append(means(shares, model=name, language=language.name, words=len(raw)))
    return pd.concat(tables, ignore_index=True)
