"""The settings of a run.

A default is the published value where a paper gives one, and otherwise ours. The settings of a
model stand beside that model, and are gathered here.
"""

from unbraid.corpora.files.options import ReadOptions
from unbraid.definitions.settings import RoleVAESettings, VAESettings
from unbraid.runtime.config import Config, Values, setting
from unbraid.runtime.schedule import Training
from unbraid.settings.cluster import Cluster
from unbraid.settings.defining import Defining
from unbraid.settings.editing import Editing
from unbraid.settings.in_use import InUse, Layers
from unbraid.settings.latent import Latent, Survey
from unbraid.settings.meaning import Meaning
from unbraid.settings.modelling import Modelling
from unbraid.settings.parsing import Parsing
from unbraid.settings.steering import Steering
from unbraid.settings.syntax import Syntax
from unbraid.settings.vaes import CorpusName, Scoring, Sweep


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
    layers: Layers = Layers()
    own: Values = setting({}, "Any names and values, for a notebook of your own.")
