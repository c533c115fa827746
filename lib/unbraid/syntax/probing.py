"""`unbraid.probe`: a map for every layer of an encoder, fitted to raw text and judged on trees."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from tempfile import TemporaryFile

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from unbraid.runtime.device import choose_device
from unbraid.runtime.errors import checked_seed
from unbraid.runtime.hub import model_identity
from unbraid.runtime.progress import progress
from unbraid.runtime.store import Store, fingerprint
from unbraid.syntax.borrowing import borrowed_variants
from unbraid.syntax.distilling import SHIFT, fitted_matrix, model_name, usual_layers
from unbraid.syntax.encoder import Encoder, FunctionEncoder, WordVectors, dimensions, load_encoder
from unbraid.syntax.indexing import Corpus
from unbraid.syntax.neighbours import closest
from unbraid.syntax.probe_data import Pair, Pairs, ProbeData, Treebank, probe_data
from unbraid.syntax.search import unit
from unbraid.syntax.settings import Encoding
from unbraid.syntax.vectors import Groups, HeldVectors, widen
from unbraid.syntax.words import content_but

VARIANTS, SHRINKAGE = 2, 0.25
COLUMNS = ["layer", "syntax", "syntax_raw", "syntax_untrained", "same_word", "meaning"]
COLUMNS += ["syntax_low", "syntax_high"]
_SENTENCES_AT_ONCE = 100
_LARGEST = float(np.finfo(np.float16).max)

Sentence = list[str]


def probe(
    encoder: str | PathLike[str] | WordVectors,
    text: Corpus | None = None,
    treebank: Treebank = None,
    similarity: Pairs = None,
    seed: int = 0,
    *,
    twin: bool = True,
    device: str = "auto",
) -> pd.DataFrame:
    """A row for each layer, from 0: how often a word's closest has the same dependency label.

    `syntax` is that share after a map that is fitted to `text` as `distil` fits one, `syntax_raw`
    before it, and `syntax_untrained` when all is done again by a `twin` with fresh weights. The
    trees of `treebank`, a CoNLL-U file, only judge; with no `text`, its other sentences are fitted
    on. `similarity`, rated pairs of sentences, adds `meaning`. docs/probe.md has the rest.
    """
    seed = checked_seed(seed)
    return probe_on(encoder, probe_data(text, treebank, similarity), seed, twin, device)


def probe_on(
    encoder: str | PathLike[str] | WordVectors, data: ProbeData, seed: int, twin: bool, device: str
) -> pd.DataFrame:
    """A named encoder's syntax, its meaning and its twin are stored apart, so that work resumes."""
    if callable(encoder):
        table, twin = layer_scores(FunctionEncoder(encoder), 1, data, seed, "the function"), False
        if data.pairs:
            table["meaning"] = layer_meanings(FunctionEncoder(encoder), 1, data.pairs)
    else:
        name, device = model_name(encoder), str(choose_device(device))
        layers = dimensions(name)[0] + 1
        reader = partial(load_encoder, Encoding(model=name, layers=tuple(range(layers))), device)

        def stored(build: Callable[[], pd.DataFrame], **inputs: object) -> pd.DataFrame:
            return Store().table("probe", inputs | {"model": [name, model_identity(name)]}, build)

        def scores(trained: bool) -> pd.DataFrame:
            load_encoder.cache_clear()  # one network in memory at a time
            label = name if trained else "its twin"
            return stored(
                lambda: layer_scores(reader(trained), layers, data, seed, label),
                data=fingerprint([data.originals, data.closed, [*map(vars, data.trees)]]),
                trained=trained,
                seed=seed,
            )

        table = scores(True)
        if data.pairs:
            table["meaning"] = stored(
                lambda: layer_meanings(reader(True), layers, data.pairs).to_frame(),
                pairs=fingerprint(data.pairs),
            )["meaning"]
    table["syntax_untrained"] = scores(False)["syntax"] if twin else np.nan
    load_encoder.cache_clear()
    return table[[column for column in COLUMNS if column in table]]


def layer_states(
    encoder: Encoder,
    layers: int,
    sentences: Sequence[Sentence],
    advance: Callable[[int], object] = lambda _: None,
    shifts: Sequence[int] | None = None,
    pooled: bool = False,
) -> np.ndarray:
    """(words, layers, width) in half precision, from one pass. If `pooled`, a row a sentence.

    They lie in a temporary file, a layer after another, and so need not fit in memory.
    """
    lengths = np.array([1 if pooled else len(words) for words in sentences])
    starts, states = lengths.cumsum() - lengths, np.empty(0, np.float16)
    order = np.argsort([*map(len, sentences)], kind="stable")
    for part in np.split(order, range(_SENTENCES_AT_ONCE, len(order), _SENTENCES_AT_ONCE)):
        found = encoder.embed([sentences[i] for i in part], shifts and [shifts[i] for i in part])
        if not states.size:
            shape = layers, lengths.sum(), found[0].shape[1] // layers
            with TemporaryFile() as file:
                file.writelines(bytes(2 * shape[1] * shape[2]) for _ in range(layers))
                file.flush()  # a full disk is an error here, and would be a crash later
                states = np.asarray(np.memmap(file, np.float16, shape=shape)).swapaxes(0, 1)
        for i, vectors in zip(part, found, strict=True):
            rows = (vectors.mean(0) if pooled else vectors).reshape(lengths[i], layers, -1)
            states[starts[i] : starts[i] + lengths[i]] = rows.clip(-_LARGEST, _LARGEST)
        advance(sum(map(len, found)))
    return states


def standardiser(sample: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Gives each dimension the sample's scale, or a few huge ones would rule every cosine."""
    wide = widen(sample)
    mean, deviation = wide.mean(0), wide.std(0)
    return lambda rows: (widen(rows) - mean) / np.where(deviation > 0, deviation, 1)


def layer_scores(
    encoder: Encoder, layers: int, data: ProbeData, seed: int, label: str
) -> pd.DataFrame:
    """The columns on syntax that one network gives."""
    content, words = content_but(data.closed), data.words
    judged = [tree.words for tree in data.trees]
    total = sum(map(len, [*data.originals * (1 + VARIANTS), *judged]))
    with progress(f"reading with {label}", total) as advance:
        read = partial(layer_states, encoder, layers, advance=advance)
        originals = read(data.originals)
        usual = originals[:, usual_layers(layers - 1)].reshape(len(originals), -1)
        alike = HeldVectors(standardiser(usual)(usual))
        groups = borrowed_variants(data.originals, alike, content, VARIANTS, seed)
        variants = [group[number] for number in range(1, 1 + VARIANTS) for group in groups]
        shifts = np.random.default_rng(seed).integers(SHIFT + 1, size=len(variants))
        others = read(variants, shifts=shifts.tolist())
        asked = read(judged)[words.index]

    # The vectors lie sibling by sibling, and are wanted group by group.
    group = np.arange(len(groups)).repeat([*map(len, data.originals)])
    order, rows = np.argsort(np.tile(group, 1 + VARIANTS), kind="stable"), []
    with progress("fitting a map to each layer", layers) as advance:
        for layer in range(layers):
            standard = standardiser(originals[:, layer])
            fitted = standard(np.concatenate([originals[:, layer], others[:, layer]])[order])
            slots = Groups.of(HeldVectors(fitted), data.originals, 1 + VARIANTS, content)
            raw = standard(asked[:, layer])
            distilled = raw @ fitted_matrix(slots, shrinkage=SHRINKAGE, centred=True)
            rows.append({"layer": layer} | _syntax(raw, distilled, words))
            advance(1)
    return pd.DataFrame(rows)


def layer_meanings(encoder: Encoder, layers: int, pairs: Sequence[Pair]) -> pd.Series:
    """How well the cosines of the sentences' mean vectors, standardised, follow the ratings."""
    sentences, found = [sentence for pair in pairs for sentence in pair[:2]], []
    with progress("reading the rated pairs", sum(map(len, sentences))) as advance:
        means = layer_states(encoder, layers, sentences, advance, pooled=True)
    for layer in range(layers):
        codes = unit(standardiser(means[:, layer])(means[:, layer]))
        found.append(spearmanr((codes[::2] * codes[1::2]).sum(1), [p[2] for p in pairs]).statistic)
    return pd.Series(found, name="meaning")


def _syntax(raw: np.ndarray, distilled: np.ndarray, words: pd.DataFrame) -> dict[str, float]:
    """The 95% interval is over sentences, whose words do not succeed or fail independently."""
    labels, lower = words["label"].to_numpy(), words["word"].str.lower().to_numpy()
    before, after = (closest(vectors, words)[0] for vectors in (raw, distilled))
    same = labels[after] == labels
    errors = np.bincount(words["sentence"], same - same.mean())
    margin = 1.96 * np.linalg.norm(errors) / len(same)
    return {
        "syntax": same.mean(),
        "syntax_raw": np.mean(labels[before] == labels),
        "same_word": np.mean(lower[after] == lower),
        "syntax_low": max(0, same.mean() - margin),
        "syntax_high": min(1, same.mean() + margin),
    }


def best_layers(table: pd.DataFrame) -> list[int]:
    """The two with the highest `syntax`, as `distil` takes them."""
    return sorted(table.nlargest(2, "syntax")["layer"].tolist())
