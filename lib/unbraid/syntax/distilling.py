"""`unbraid.distil`: from raw text in any language to a map, with no word list or tagger."""

from collections.abc import Iterable
from itertools import islice
from math import ceil
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from pydantic import Field

from unbraid.corpora.sentences import sample_sentences
from unbraid.runtime.config import Config
from unbraid.runtime.device import choose_device
from unbraid.runtime.errors import InputError
from unbraid.runtime.progress import notice, progress
from unbraid.syntax.borrowing import borrowed_variants
from unbraid.syntax.encoder import Encoder, FunctionEncoder, WordVectors, dimensions, load_encoder
from unbraid.syntax.indexing import Corpus, Settled, TextFile, settled, written
from unbraid.syntax.parallel import load_rewriter, parallel_sentences
from unbraid.syntax.projections import Moments
from unbraid.syntax.search import unit
from unbraid.syntax.settings import MULTILINGUAL, Encoding
from unbraid.syntax.syntax_map import OF_A_FUNCTION, SyntaxMap
from unbraid.syntax.variants import random_fillers
from unbraid.syntax.vectors import Groups, Vectors, write_vectors
from unbraid.syntax.words import content_but, frequent_words

RANDOM = "random"  # the control among fillers
FEWEST, SHORTEST, LONGEST = 20, 4, 100  # sentences, and words in one
SHIFT, FUNCTION_WEIGHT, SHRINKAGE, PASSES = 24, 0.4, 0.4, 2
_COUNTED = 20_000  # sentences in which words are counted
_SHARD = 200  # groups

Group = list[list[str]]  # an original, then its variants


class _Numbers(Config):
    seed: int = Field(ge=0)
    count: int = Field(ge=FEWEST)
    variants: int = Field(ge=1, le=100)
    size: int | None = Field(ge=1)


def distil(
    text: Corpus,
    encoder: str | PathLike[str] | WordVectors = MULTILINGUAL,
    seed: int = 0,
    *,
    count: int = 1000,
    variants: int = 3,
    size: int | None = None,
    layers: Iterable[int] | None = None,
    filler: str | PathLike[str] | None = None,
    function_words: Iterable[str] | None = None,
    device: str = "auto",
    **reading: object,
) -> SyntaxMap:
    """The map that keeps the structure of `encoder`'s word vectors, by LDA on parallel sentences.

    At most `count` sentences of `text`, a file or a list, are rewritten. A tenth is held out, and
    the map's `report` says how far it ignores their words. The new words are the text's own that
    the encoder finds alike, unless `filler` is a masked language model or "random". docs/syntax.md
    has the rest.
    """
    _Numbers.checked({"seed": seed, "count": count, "variants": variants, "size": size})
    originals, closed = original_sentences(settled(text, **reading), count, function_words)
    if filler not in (None, RANDOM):
        dimensions(filler := model_name(filler))  # refused before the long wait
    encoding, reader = _encoder(encoder, layers, device)
    if (width := reader.embed(originals[:1])[0].shape[1]) < (size or 0):
        raise InputError(f"size is {size}, but the encoder's vectors have {width} dimensions.")

    content, held_out = content_but(closed), min(max(5, len(originals) // 10), 200)
    with TemporaryDirectory() as folder:
        alone = _encoded(originals, reader, Path(folder))
        if filler is None:
            groups = borrowed_variants(originals, alone, content, variants, seed)
        elif filler == RANDOM:
            groups = random_fillers([[each] for each in originals], seed, content, variants)
        else:
            options = {"model": filler, "mode": "fast", "passes": PASSES, "device": device}
            others = parallel_sentences(originals, variants, seed, function_words=closed, **options)  # type: ignore[arg-type]
            groups = [[each, *rest] for each, rest in zip(originals, others, strict=True)]
            load_rewriter.cache_clear()
        vectors = _with_variants(groups, alone, reader, seed)
        stored = Groups.of(vectors, originals, 1 + variants, content)
        matrix = fitted_matrix(stored[held_out:], size)
        model = SyntaxMap(encoding, matrix).to(choose_device(device)).eval()
        model.report = _report(groups[:held_out], stored[:held_out], matrix)
    model.function = encoder if callable(encoder) else None
    notice(_summary(model.report, len(groups) - held_out, held_out))
    return model


def original_sentences(
    text: Settled, count: int, function_words: Iterable[str] | None
) -> tuple[list[list[str]], frozenset[str]]:
    """The sentences to rewrite, and the words to keep in them."""
    if isinstance(function_words, str):
        raise InputError("`function_words` should be a list of words, not one string.")
    every = (each.words[:LONGEST] for each in written(text))
    sample = sample_sentences(every, max(count, _COUNTED), SHORTEST, LONGEST)
    closed = frequent_words(sample) if function_words is None else frozenset(function_words)
    content = content_but(closed)
    originals = [words for words in sample if any(map(content, words))]
    if len(originals) < FEWEST:
        name = text if isinstance(text, TextFile) else "The text"
        same = f", of which {len(originals)} have a word that is not among its commonest"
        raise InputError(
            f"Too little text. {name} has {len(sample)} different sentences of {SHORTEST} words or "
            f"more{same if len(originals) < len(sample) else ''}. At least {FEWEST} are needed, "
            "and a good map takes a few hundred."
        )
    return originals[:count], closed


def usual_layers(depth: int) -> list[int]:
    """As far up as 5 and 8 are in BERT."""
    return sorted({ceil(depth * twelfths / 12) for twelfths in (5, 8)})


def fitted_matrix(
    groups: Groups, size: int | None = None, shrinkage: float = SHRINKAGE, centred: bool = False
) -> np.ndarray:
    """LDA's. Unless the vectors are `centred` already, the matrix takes their mean away too."""
    moments = Moments.of(groups, FUNCTION_WEIGHT, relative=True)
    if not moments.within.any():
        raise InputError("The encoder gives the same vectors whatever the words are.")
    matrix = moments.discriminants(size or min(75, ceil(groups.vectors.size / 2)), shrinkage)
    return matrix.astype(np.float32) if centred else moments.centring(matrix)


def _encoder(given: object, layers: Iterable[int] | None, device: str) -> tuple[Encoding, Encoder]:
    if callable(given):
        if layers is not None:
            raise InputError("A function has no `layers` to choose from.")
        return OF_A_FUNCTION, FunctionEncoder(given)
    name = model_name(given)
    layers = usual_layers(dimensions(name)[0]) if layers is None else layers
    encoding = Encoding.checked({"model": name, "layers": layers})
    return encoding, load_encoder(encoding, str(choose_device(device)))


def model_name(model: object) -> str:
    """A folder by its whole path, so that the saved map finds it from anywhere."""
    if not isinstance(model, str | PathLike) or not str(model):
        raise InputError(f"Expected a model's name or folder, not {model!r:.60}.")
    path = Path(model).expanduser()
    return str(path.absolute() if path.is_dir() else model)


def _encoded(originals: Group, encoder: Encoder, folder: Path) -> Vectors:
    shards = []
    with progress("encoding sentences", len(originals)) as advance:
        for start in range(0, len(originals), _SHARD):
            shards.append(folder / f"originals-{start}.npy")
            write_vectors(shards[-1], vectors := encoder.embed(originals[start : start + _SHARD]))
            advance(len(vectors))
    return Vectors(shards)


def _with_variants(groups: list[Group], alone: Vectors, encoder: Encoder, seed: int) -> Vectors:
    """The groups' vectors. Variants are read at other positions, or a map would keep position."""
    rng, siblings, shards = np.random.default_rng(seed), len(groups[0]), []
    with progress("encoding variants", len(groups)) as advance:
        for start, shard in zip(range(0, len(groups), _SHARD), alone.shards, strict=True):
            some = groups[start : start + _SHARD]
            shifts = rng.integers(SHIFT + 1, size=(len(some), siblings))[:, 1:].ravel().tolist()
            others = iter(encoder.embed([each for group in some for each in group[1:]], shifts))
            firsts = Vectors([shard]).by_sentence([group[0] for group in some])
            vectors = [each for first in firsts for each in (first, *islice(others, siblings - 1))]
            shards.append(shard.with_stem(f"groups-{start}"))
            write_vectors(shards[-1], vectors)
            advance(len(some))
    return Vectors(shards)


def _report(groups: list[Group], stored: Groups, matrix: np.ndarray) -> pd.DataFrame:
    """How often a replaced word's closest, among the words of all first variants, is its stand-in.

    The gain's 95% interval is over groups.
    """
    slots = np.concatenate([vectors[:, :2] for vectors, _ in stored.slots()])
    pairs = [(i, a, b) for i, group in enumerate(groups) for a, b in zip(*group[:2], strict=True)]
    asked = np.flatnonzero([a.lower() != b.lower() for _, a, b in pairs])
    found = pd.DataFrame(index=[pairs[at][0] for at in asked])
    for name, space in {"raw": slots, "distilled": slots @ matrix}.items():
        found[name] = (unit(space[asked, 0]) @ unit(space[:, 1]).T).argmax(1) == asked
    shares = found.groupby(level=0).mean().eval("gain = distilled - raw")
    value, margin = shares.mean(), 1.96 * shares.sem()
    return pd.DataFrame({"value": value, "low": value - margin, "high": value + margin})


def _summary(report: pd.DataFrame, fitted: int, held_out: int) -> str:
    (raw, distilled, _), gain = report["value"], report.loc["gain"]
    return (
        f"Fitted on {fitted:,} sentences. In {held_out} held-out ones, a word is closest to its "
        f"own replacement {distilled:.0%} of the time, against {raw:.0%} with the raw vectors (95% "
        f"interval of the gain: {100 * gain['low']:+.0f} to {100 * gain['high']:+.0f} points). "
        "That shows how far the map ignores the words, not whether it keeps syntax. "
        "`unbraid probe` judges that on trees, layer by layer."
    )
