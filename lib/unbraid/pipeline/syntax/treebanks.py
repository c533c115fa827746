"""Stage: the treebank that vectors are judged on, and the stored vectors of any sentences."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from unbraid.corpora.treebanks import Tree, part_of, read_trees
from unbraid.pipeline.corpus import source_path
from unbraid.pipeline.run import Run
from unbraid.pipeline.syntax.parallel import EXAMPLE_TREES, Sentence
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum
from unbraid.runtime.hub import model_identity
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress
from unbraid.settings.syntax import EXAMPLES
from unbraid.syntax import parses
from unbraid.syntax.encoder import load_encoder
from unbraid.syntax.vectors import Vectors, write_vectors

SHARD_SENTENCES = 1000
_EXAMPLE_SPLITS = {"train": slice(700), "dev": slice(700, 1000), "test": slice(1000, EXAMPLE_TREES)}


def _file(run: Run, split: str) -> Path:
    source = run.settings.syntax.treebank.source
    if source == "ewt":
        return source_path(run, f"ewt_{split}")
    if Path(source).expanduser().is_file():
        return Path(source).expanduser()
    found = sorted(Path(source).expanduser().glob(f"*{split}.conllu*"))
    if len(found) != 1:
        raise InputError(
            f"Setting 'syntax.treebank.source': {source} should be a CoNLL-U file, or a folder "
            f"with one file named like *{split}.conllu, of which it holds {len(found)}."
        )
    return found[0]


def trees(run: Run, split: str, source: str | None = None) -> list[Tree]:
    """The "train", "dev" or "test" trees of the run's treebank, or of `EXAMPLES`."""
    if (source or run.settings.syntax.treebank.source) == EXAMPLES:
        run.checksums[EXAMPLES] = checksum(parses.EXAMPLES_FILE)
        return parses.examples()[_EXAMPLE_SPLITS[split]]
    run.checksums[f"treebank_{split}"] = checksum(path := _file(run, split))
    if path == Path(run.settings.syntax.treebank.source).expanduser():
        return part_of(read_trees(path), split, path)
    return read_trees(path)


def reported_trees(run: Run, source: str | None = None) -> list[Tree]:
    """The trees that results are measured on, cut to `test_size` by a fixed random draw."""
    settings = run.settings.syntax.treebank
    found = trees(run, settings.split, source)
    chosen = np.random.default_rng(0).permutation(len(found))[: settings.test_size]
    return [found[index] for index in sorted(chosen)]


def treebank_name(run: Run) -> str:
    """What results call the treebank."""
    source = run.settings.syntax.treebank.source
    return source if source in ("ewt", EXAMPLES) else "own"


def describe_treebank(run: Run) -> str:
    what = {
        "ewt": "gold trees of UD English EWT",
        EXAMPLES: "automatic trees, by spaCy, of WordNet's example sentences",
    }.get(treebank_name(run), "the trees of your own treebank")
    return f"{what} ({run.settings.syntax.treebank.split} part)"


def stored_vectors(
    run: Run,
    sentences: Sequence[Sentence],
    shifts: Sequence[int] | None = None,
    trained: bool = True,
) -> Vectors:
    """The encoder's vectors of all the words. Every shard is an artefact, so the work resumes."""
    encoding, shards = run.settings.syntax.encoding, []
    common = {"encoding": encoding, "model": model_identity(encoding.model), "trained": trained}

    def build(rows: slice, folder: Path) -> None:
        encoder = load_encoder(encoding, run.settings.device, trained)
        write_vectors(
            folder / "vectors.npy", encoder.embed(sentences[rows], shifts and shifts[rows])
        )

    with progress("encoding sentences", len(sentences)) as advance:
        for start in range(0, len(sentences), SHARD_SENTENCES):
            rows = slice(start, start + SHARD_SENTENCES)
            inputs = common | {"shard": fingerprint([sentences[rows], shifts and shifts[rows]])}
            folder = run.store.folder("vectors", inputs, partial(build, rows))
            shards.append(folder / "vectors.npy")
            advance(len(sentences[rows]))
    return Vectors(shards)
