"""The settings of a run, and which notebooks read them.

A default is the published value where a paper gives one, and otherwise ours. The settings of a
model stand beside that model, and are gathered here.
"""

from unbraid.corpora.files.options import ReadOptions
from unbraid.definitions.settings import RoleVAESettings, VAESettings
from unbraid.runtime.config import Config, setting
from unbraid.runtime.schedule import Training
from unbraid.settings.cluster import Cluster
from unbraid.settings.meaning import Meaning
from unbraid.settings.modelling import Defining, Modelling
from unbraid.settings.syntax import InUse, Parsing, Syntax
from unbraid.settings.vaes import (
    CorpusName,
    Editing,
    Latent,
    Scoring,
    Steering,
    Sweep,
)


class Data(Config):
    corpus: CorpusName = setting("wordnet", "The definitions to train on.")
    file: str | None = setting(
        None, "Your own definitions, used in place of `corpus`.", min_length=1
    )
    glossary: str | None = setting(
        "plant_ontology", "Or a file: a specialist glossary to try things on.", min_length=1
    )
    read: ReadOptions = ReadOptions()
    valid_share: float = setting(0.05, "Glosses kept to validate.", gt=0, le=0.4)
    test_share: float = setting(0.1, "Glosses kept to report on.", gt=0, le=0.5)
    train_size: int | None = setting(None, "Definitions to train on; null: all.", ge=1)
    valid_size: int | None = setting(None, "Definitions to validate on; null: all.", ge=2)
    test_size: int | None = setting(None, "Definitions to report on; null: all.", ge=100)
    max_words: int = setting(64, "Longer definitions are left out.", ge=3, le=256)


class Survey(Config):
    corpora: tuple[CorpusName, ...] = setting(
        (), "Corpora that notebook 01 describes besides the run's own."
    )
    reference: bool = setting(False, "Compare with the reference labels, in notebook 01.")


class Settings(Config):
    seed: int = setting(0, "Seeds weights, batches, samples and scores.", ge=0, lt=2**32)
    device: str = setting("auto", "auto, cpu, cuda or cuda:N.", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    plugins: tuple[str, ...] = setting(
        (), "Python files, relative to the parameter file, or modules, with your own kinds of VAE."
    )
    data: Data = Data()
    survey: Survey = Survey()
    vae: VAESettings = VAESettings()
    training: Training = Training()
    scoring: Scoring = Scoring()
    latent: Latent = Latent()
    role_vae: RoleVAESettings = RoleVAESettings()
    editing: Editing = Editing()
    steering: Steering = Steering()
    modelling: Modelling = Modelling()
    defining: Defining = Defining()
    sweep: Sweep = Sweep()
    cluster: Cluster = Cluster()
    syntax: Syntax = Syntax()
    parsing: Parsing = Parsing()
    in_use: InUse = InUse()
    meaning: Meaning = Meaning()


# The notebooks that a setting bears on. The longest matching path counts.
_READERS = {
    "seed": "01 02 03 04 05 06 07 08 09 10 13 14 15 16 17",
    "data": "01 02 03 04 05 06 10 15 16 17",
    "data.glossary": "10 17",
    "survey": "01",
    "vae": "02 03 04 05 10 15",
    "training": "02 03 04 05 10",
    "scoring": "01 05 10 15",
    "scoring.grouping": "01 05",
    "scoring.reading": "01 05",
    "latent": "04",
    "role_vae": "04 05 10",
    "editing": "10",
    "editing.grouping": "04 05 10",
    "editing.training": "04 05 10",
    "editing.train_words": "04 05 10",
    "editing.test_words": "04 10",
    "editing.prior_spread": "04 10",
    "modelling": "06 16",
    "modelling.flan": "06",
    "modelling.corpora": "06",
    "modelling.test_words": "06 16 17",
    "modelling.hypernyms": "06 16 17",
    "defining": "17",
    "defining.model": "10 17",
    "sweep": "05",
    "syntax": "08 09 13 14",
    "syntax.seeds": "07 08 09 13 14",
    "syntax.generation": "07 08 09 13 14",
    "syntax.reparse": "07",
    "syntax.treebank": "08 09 13 14",
    "syntax.projected": "08",
    "syntax.fewer_seeds": "08",
    "parsing": "09",
    "in_use": "13",
    "meaning": "14",
    "steering": "15",
}


def readers(name: str) -> list[str]:
    """The numbers of the notebooks whose results it can change: none for `device` and the like."""
    while name and name not in _READERS:
        name = name.rpartition(".")[0]
    return _READERS.get(name, "").split()
