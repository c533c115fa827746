"""Where the corpora come from: the folder named by UNBRAID_DATA, or else their publishers."""

import os
from dataclasses import dataclass
from pathlib import Path

import pooch
from platformdirs import user_cache_path

from unbraid.runtime.errors import InputError
from unbraid.runtime.progress import notice


@dataclass(frozen=True)
class Source:
    """`names` are patterns under the data folder, by preference; a download gets the last one."""

    title: str
    names: tuple[str, ...]
    url: str | None = None
    sha256: str | None = None


def _ewt(part: str, sha256: str) -> Source:
    name = f"en_ewt-ud-{part}.conllu"
    url = f"https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/{name}"
    return Source(f"UD English EWT ({part})", (f"ud-english-ewt/{name}",), url, sha256)


_SHARD = "train-00000-of-00041.parquet"
_SHARD_URL = (
    f"https://huggingface.co/datasets/wikimedia/wikipedia/resolve/main/20231101.en/{_SHARD}"
)
_WIKITEXT = "https://huggingface.co/datasets/Salesforce/wikitext/resolve/main"
_DUMPS = ("wikipedia/extracted", "wikipedia/20231101.en", f"wikipedia/{_SHARD}")

SOURCES = {
    "wiktionary": Source(
        "Wiktionary",
        (
            "wiktionary/senses.tsv*",
            "wiktionary/raw-wiktextract-data.jsonl*",
            "wiktionary/kaikki.org-dictionary-English.jsonl",
            "wiktionary/kaikki.org-dictionary-English.jsonl.gz",
        ),
        "https://kaikki.org/dictionary/English/kaikki.org-dictionary-English.jsonl.gz",
    ),
    "wikipedia": Source(
        "Wikipedia's leads",
        ("wikipedia/lead_paragraphs.tsv*", "wikipedia/articles.wikiextractor.*", *_DUMPS),
        _SHARD_URL,
    ),
    "wikipedia_articles": Source(
        "Wikipedia's articles", ("wikipedia/articles.wikiextractor.*", *_DUMPS), _SHARD_URL
    ),
    "wikitext_2": Source(
        "WikiText-2",
        ("wikitext-2/train.txt", "wikitext-2/test.txt", "wikitext-2/train-00000-of-00001.parquet"),
        f"{_WIKITEXT}/wikitext-2-v1/train-00000-of-00001.parquet",
    ),
    "wikitext_103": Source(
        "WikiText-103",
        ("wikitext-103/wiki.train.tokens", "wikitext-103/train-00000-of-00002.parquet"),
        f"{_WIKITEXT}/wikitext-103-v1/train-00000-of-00002.parquet",
    ),
    "wikitext_103_rest": Source(
        "The second half of WikiText-103",
        ("wikitext-103/train-00001-of-00002.parquet",),
        f"{_WIKITEXT}/wikitext-103-v1/train-00001-of-00002.parquet",
    ),
    "google_news": Source(
        "The Google News vectors",
        ("word-vectors/GoogleNews-vectors-negative300.bin*", "word-vectors/pruned.word2vec.txt"),
    ),
    "role_reference": Source("The reference role labels", ("roles/wordnet_reference.jsonl",)),
    "ewt_train": _ewt("train", "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b"),
    "ewt_dev": _ewt("dev", "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6"),
    "ewt_test": _ewt("test", "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd"),
}


def locate(source: Source, downloads: Path | None = None) -> Path:
    """The file or folder of a corpus, downloaded into `downloads` if the data folder lacks it."""
    named = os.environ.get("UNBRAID_DATA")
    folder = Path(named).expanduser() if named else None
    if folder is not None and not folder.is_dir():
        raise InputError(f"UNBRAID_DATA names {named}, which is not a folder.")
    for pattern in source.names if folder else ():
        if found := sorted((folder or Path()).glob(pattern)):
            return found[0]
    place = f"{source.names[-1]} in " + (
        str(folder) if folder else "a folder named by UNBRAID_DATA"
    )
    if source.url is None:
        raise InputError(f"{source.title} cannot be downloaded. Put the file at {place}.")
    target = (downloads or user_cache_path("unbraid") / "downloads") / source.names[-1]
    if not target.exists():
        notice(f"Downloading {source.title} from {source.url}")
    pooch.get_logger().setLevel("ERROR")
    try:
        known = source.sha256 and f"sha256:{source.sha256}"
        return Path(pooch.retrieve(source.url, known, target.name, target.parent))
    except (OSError, ValueError) as error:
        cause = "its checksum differs" if "hash" in str(error) else type(error).__name__
        raise InputError(
            f"{source.title} could not be downloaded ({cause}). Get {source.url} and put it at "
            f"{place}."
        ) from error
