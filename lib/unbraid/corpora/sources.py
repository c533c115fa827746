"""Where the corpora come from: the folder named by UNBRAID_DATA, or else their publishers."""

import os
from dataclasses import dataclass
from pathlib import Path

import pooch
from filelock import FileLock
from platformdirs import user_cache_path

from unbraid.corpora.files.limits import GB, in_units
from unbraid.runtime.errors import InputError
from unbraid.runtime.progress import notice, progress


@dataclass(frozen=True)
class Source:
    """`names` are patterns under the data folder, by preference; a download gets the last one.

    With `shards`, that is a folder of those files, which lie beside the first of them at `url`.
    """

    title: str
    names: tuple[str, ...]
    url: str | None = None
    sha256: str | None = None
    shards: tuple[str, ...] = ()
    size: int = 0  # of the whole download, roughly, in bytes


def _ewt(part: str, sha256: str) -> Source:
    name = f"en_ewt-ud-{part}.conllu"
    url = f"https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/{name}"
    return Source(f"UD English EWT ({part})", (f"ud-english-ewt/{name}",), url, sha256)


def _pud(language: str, code: str) -> Source:
    name, project = f"{code}_pud-ud-test.conllu", f"UniversalDependencies/UD_{language}-PUD"
    url = f"https://raw.githubusercontent.com/{project}/r2.16/{name}"
    return Source(f"UD {language} PUD", (f"ud-pud/{name}*", f"ud-pud/{name}"), url)


def _sts(part: str) -> Source:
    name = f"stsb-en-{part}.csv"
    url = f"https://raw.githubusercontent.com/PhilipMay/stsb-multi-mt/main/data/{name}"
    return Source(f"The STS benchmark ({part})", (f"sts-benchmark/{name}",), url)


def _wikipedia(title: str, *own: str) -> Source:
    shards = tuple(f"train-{number:05}-of-00041.parquet" for number in range(41))
    url = (
        f"https://huggingface.co/datasets/wikimedia/wikipedia/resolve/main/20231101.en/{shards[0]}"
    )
    names = (*own, "articles.wikiextractor.*", "extracted", "20231101.en", shards[0], "20231101.en")
    return Source(title, tuple(f"wikipedia/{n}" for n in names), url, shards=shards, size=12 * GB)


_WIKITEXT = "https://huggingface.co/datasets/Salesforce/wikitext/resolve/main"
PUD = {"German": "de", "Spanish": "es", "Finnish": "fi", "Chinese": "zh"}

SOURCES = {
    "wiktionary": Source(
        "Wiktionary",
        (
            "wiktionary/senses.tsv*",
            "wiktionary/raw-wiktextract-data.jsonl*",
            "wiktionary/kaikki.org-dictionary-English.jsonl",
            "wiktionary/kaikki.org-dictionary-English.jsonl.gz",
            "wiktionary/raw-wiktextract-data.jsonl.gz",
        ),
        "https://kaikki.org/dictionary/raw-wiktextract-data.jsonl.gz",
        size=3 * GB,
    ),
    "wikipedia": _wikipedia("Wikipedia's leads", "lead_paragraphs.tsv*"),
    "wikipedia_articles": _wikipedia("Wikipedia's articles"),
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
    "plant_ontology": Source(
        "The Plant Ontology",
        ("glossaries/po.obo*", "glossaries/po.obo"),
        "https://raw.githubusercontent.com/Planteome/plant-ontology/master/po.obo",
    ),
    "role_reference": Source("The reference role labels", ("roles/wordnet_reference.jsonl",)),
    "ewt_train": _ewt("train", "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b"),
    "ewt_dev": _ewt("dev", "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6"),
    "ewt_test": _ewt("test", "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd"),
    **{f"sts_{part}": _sts(part) for part in ("dev", "test")},
    **{language: _pud(language, code) for language, code in PUD.items()},
}


def locate(source: Source, downloads: Path | None = None) -> Path:
    """The file or folder of a corpus, downloaded into `downloads` if the data folder lacks it."""
    named = os.environ.get("UNBRAID_DATA")
    folder = Path(named).expanduser() if named else None
    if folder is not None and not folder.is_dir():
        raise InputError(f"UNBRAID_DATA names {named}, which is not a folder.")
    for pattern in source.names if folder else ():
        if found := sorted((folder or Path()).glob(pattern)):
            _warn_of_part(source, found[0])
            return found[0]
    place = f"{source.names[-1]} in " + (
        str(folder) if folder else "a folder named by UNBRAID_DATA"
    )
    if source.url is None:
        raise InputError(f"{source.title} cannot be downloaded. Put the file at {place}.")
    target = (downloads or user_cache_path("unbraid") / "downloads") / source.names[-1]
    pooch.get_logger().setLevel("ERROR")
    try:
        if source.shards:
            return _download_shards(source, source.url.rpartition("/")[0], target)
        if not target.exists():
            notice(f"Downloading {source.title}{_about(source.size)} from {source.url}")
        known = source.sha256 and f"sha256:{source.sha256}"
        return Path(pooch.retrieve(source.url, known, target.name, target.parent))
    except (OSError, ValueError) as error:
        cause = "its checksum differs" if "hash" in str(error) else type(error).__name__
        advice = f"Get {source.url} and put it at {place}."
        if source.shards:
            advice = (
                f"Run again to go on from the last whole file, or get all {len(source.shards)}, "
                f"from {source.url} on, and put them in {place}."
            )
        raise InputError(f"{source.title} could not be downloaded ({cause}). {advice}") from error


def _download_shards(source: Source, address: str, target: Path) -> Path:
    """The folder takes its name only once it is whole, and keeps its files until then."""
    if not _missing(source, target):
        return target
    partial = target.with_name(f"{target.name}.partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f"{target.name}.lock")):
        if not _missing(source, target):  # another job has fetched it
            return target
        if target.exists():
            target.rename(partial)
        missing, count = _missing(source, partial), len(source.shards)
        size = _about(source.size * len(missing) // count)
        notice(f"Downloading {source.title}: {len(missing)} of {count} files{size} from {address}")
        with progress(f"downloading {source.title}", count, count - len(missing)) as advance:
            for name in missing:
                pooch.retrieve(f"{address}/{name}", None, name, partial)
                advance(1)
        return partial.rename(target)


def _missing(source: Source, folder: Path) -> list[str]:
    return [name for name in source.shards if not (folder / name).is_file()]


def _warn_of_part(source: Source, own: Path) -> None:
    """A user may keep a few shards on purpose, or have a download of their own unfinished."""
    count = len(source.shards)
    held = 1 if own.name in source.shards else count - len(_missing(source, own))
    if 0 < held < count:
        notice(f"{source.title}: {own} is only {held} of {count} files, and is used as it is.")


def _about(size: int) -> str:
    return f" (about {in_units(int(float(f'{size:.2g}')))})" if size else ""
