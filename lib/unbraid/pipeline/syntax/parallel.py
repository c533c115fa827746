"""Stage: the original sentences (`syntax.seeds`), and their variants in resumable shards."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unbraid.corpora.glossaries import files_read
from unbraid.corpora.sentences import read_sentences, sample_sentences
from unbraid.pipeline.corpus import source_path
from unbraid.pipeline.jobs import failure, job, run_jobs
from unbraid.pipeline.run import Run
from unbraid.runtime import english
from unbraid.runtime.errors import InputError
from unbraid.runtime.files import checksum, read_json, write_json
from unbraid.runtime.hub import model_identity
from unbraid.runtime.keys import fingerprint
from unbraid.runtime.progress import progress
from unbraid.settings.syntax import EXAMPLES
from unbraid.syntax import parses
from unbraid.syntax.parallel import Lexicon, parallel_sentences, tag_lexicon
from unbraid.syntax.settings import Generation
from unbraid.syntax.words import is_content

SHARD_GROUPS = 250
EXAMPLE_TREES = 1500  # the first examples are a treebank, and the rest are originals
_FEWEST = 20

Sentence = list[str]
Group = list[Sentence]  # an original, then its variants


@dataclass(frozen=True)
class Originals:
    sentences: list[Sentence]
    tags: list[list[str]] | None
    lexicon: Lexicon | None

    def head(self, count: int) -> "Originals":
        return Originals(self.sentences[:count], self.tags and self.tags[:count], self.lexicon)

    def untagged(self) -> "Originals":
        return Originals(self.sentences, None, None)


def _usable(sentence: Sentence) -> bool:
    return sum(map(is_content, sentence)) >= 2


def _tagged_sample(run: Run) -> dict[str, Any]:
    settings = run.settings.syntax.seeds
    if settings.source == EXAMPLES:
        run.checksums[EXAMPLES] = checksum(parses.EXAMPLES_FILE)
        trees = parses.examples()[EXAMPLE_TREES:]
        trees = [t for t in trees if settings.shortest <= len(t.words) <= settings.longest]
        return {"words": [tree.words for tree in trees], "tags": [tree.tags for tree in trees]}
    named = settings.source == "wikipedia"
    path = source_path(run, "wikipedia_articles") if named else Path(settings.source).expanduser()
    sums = [run.store.checksum(file) for file in files_read(path)]
    run.checksums["seeds"] = sums[0] if len(sums) == 1 else fingerprint(sums)
    count = max(settings.count, settings.lexicon_size * settings.tag_filter)

    def build(folder: Path) -> None:
        with progress("drawing and tagging sentences", 1):
            usable = filter(_usable, read_sentences(path))
            words = sample_sentences(usable, count, settings.shortest, settings.longest)
            tags = [tree.tags for tree in parses.parse(words)] if settings.tag_filter else None
        write_json(folder / "seeds.json", {"words": words, "tags": tags})

    inputs = {
        "files": sums,
        "sample": [count, settings.shortest, settings.longest],
        "tagger": settings.tag_filter and english.identity(),
    }
    return read_json(run.store.folder("seeds", inputs, build) / "seeds.json")


def load_originals(run: Run) -> Originals:
    settings, sample = run.settings.syntax.seeds, _tagged_sample(run)
    words, tags = sample["words"], sample["tags"]
    if len(words) < _FEWEST:
        raise InputError(
            f"{settings.source} has {len(words)} different sentences of {settings.shortest} to "
            f"{settings.longest} words; at least {_FEWEST} are needed."
        )
    if not settings.tag_filter:
        return Originals(words, None, None).head(settings.count)
    known = max(settings.count, settings.lexicon_size)
    return Originals(words, tags, tag_lexicon(words[:known], tags[:known])).head(settings.count)


def write_groups(run: Run, originals: Originals, rows: slice, settings: Generation) -> list[Group]:
    """The groups of some of the originals, computed afresh."""
    variants = parallel_sentences(
        originals.sentences[rows],
        seed=run.settings.seed,
        tags=originals.tags and originals.tags[rows],
        lexicon=originals.lexicon,
        device=run.settings.device,
        first=rows.start,
        **dict(settings),
    )
    return [[one, *others] for one, others in zip(originals.sentences[rows], variants, strict=True)]


def _shard_inputs(run: Run, originals: Originals, start: int) -> dict[str, object]:
    settings, rows = run.settings.syntax.generation, slice(start, start + SHARD_GROUPS)
    shard = [start, originals.sentences[rows], originals.tags and originals.tags[rows]]
    return {
        "settings": settings,
        "model": model_identity(settings.model),
        "lexicon": fingerprint(originals.lexicon),
        "seed": run.settings.seed,
        "shard": fingerprint(shard),
    }


def shard_folder(run: Run, originals: Originals, start: int) -> Path:
    """The stored groups from `start` on. More originals reuse the shards of fewer."""

    def build(folder: Path) -> None:
        rows, settings = slice(start, start + SHARD_GROUPS), run.settings.syntax.generation
        write_json(folder / "groups.json", write_groups(run, originals, rows, settings))

    return run.store.folder("parallel", _shard_inputs(run, originals, start), build)


def _submit_shards(run: Run, originals: Originals, starts: range) -> None:
    """Have the missing shards written by jobs, each of which draws the same originals."""
    described = run.plan.parameters | {"settings": run.settings.model_dump(mode="json")}
    drawn = len(originals.sentences), bool(originals.tags)
    jobs = [
        job(f"shard-{start}", "shard", described, start, *drawn)
        for start in starts
        if not run.store.has("parallel", _shard_inputs(run, originals, start))
    ]
    failed = []
    with progress("writing parallel sentences in jobs", len(jobs)) as advance:
        for outcome in run_jobs(run.plan, jobs):
            if outcome.status:
                failed.append(outcome)
            advance(1)
    if failed:
        raise failure(failed, len(starts), "shards of parallel sentences")


def parallel_groups(run: Run, originals: Originals) -> list[Group]:
    """Each original's group."""
    starts, groups = range(0, len(originals.sentences), SHARD_GROUPS), []
    if run.settings.cluster.executor != "processes":
        _submit_shards(run, originals, starts)
    with progress("writing parallel sentences", len(starts)) as advance:
        for start in starts:
            groups += read_json(shard_folder(run, originals, start) / "groups.json")
            advance(1)
    return groups
