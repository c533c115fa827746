"""Unbraid pulls structure and meaning apart in text representations."""

from importlib import import_module
from typing import TYPE_CHECKING

from unbraid.runtime.errors import InputError, UnbraidError

if TYPE_CHECKING:
    from unbraid.corpora.glossaries import read_definitions
    from unbraid.definitions.labeller import label_roles
    from unbraid.definitions.prompting.defining import define, define_table
    from unbraid.definitions.prompting.rewriting import rewrite
    from unbraid.metrics.table import score
    from unbraid.pipeline.auditing import audit
    from unbraid.pipeline.loading import load
    from unbraid.pipeline.term_lists import define_file
    from unbraid.report.compare import compare
    from unbraid.runner.render import render
    from unbraid.runner.runs import run
    from unbraid.syntax.distilling import distil
    from unbraid.syntax.parallel import parallel_sentences
    from unbraid.syntax.probing import probe

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "UnbraidError",
    "audit",
    "compare",
    "define",
    "define_file",
    "define_table",
    "distil",
    "label_roles",
    "load",
    "parallel_sentences",
    "probe",
    "read_definitions",
    "render",
    "rewrite",
    "run",
    "score",
]

# Imported on first use, so that `import unbraid` does not wait for torch or spaCy.
_HOMES = {
    "audit": "unbraid.pipeline.auditing",
    "compare": "unbraid.report.compare",
    "define": "unbraid.definitions.prompting.defining",
    "define_file": "unbraid.pipeline.term_lists",
    "define_table": "unbraid.definitions.prompting.defining",
    "distil": "unbraid.syntax.distilling",
    "label_roles": "unbraid.definitions.labeller",
    "load": "unbraid.pipeline.loading",
    "parallel_sentences": "unbraid.syntax.parallel",
    "probe": "unbraid.syntax.probing",
    "read_definitions": "unbraid.corpora.glossaries",
    "render": "unbraid.runner.render",
    "rewrite": "unbraid.definitions.prompting.rewriting",
    "run": "unbraid.runner.runs",
    "score": "unbraid.metrics.table",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'unbraid' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
