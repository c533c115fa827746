"""Stage: a saved role VAE, in place of one that the run would train."""

from unbraid.definitions.factors import resolve_grouping
from unbraid.definitions.role_vae.editing import RoleVAE
from unbraid.pipeline.loading import load
from unbraid.pipeline.run import Run
from unbraid.runtime.errors import InputError
from unbraid.settings.groups import Data

_RECIPE = ("role_vae.", "editing.grouping", "editing.training.", "editing.train_words")
_NOT_LEARNT = {"glossary": None, "valid_size": None, "test_size": None}


def saved_role_vae(run: Run) -> RoleVAE | None:
    """The model of `editing.model`, or None if the run has to train one.

    A profile names what it would train on WordNet, so its model gives way to other data, another
    seed or another recipe. One that the user names is tested on any data.
    """
    settings, chosen = run.settings, run.plan.chosen()
    if (name := settings.editing.model) is None:
        return None
    model, asked = load(name, settings.device), [s for s in chosen if s.startswith(_RECIPE)]
    if not isinstance(model, RoleVAE):
        raise InputError(f"Setting 'editing.model': {name} is not a role VAE.")
    if "editing.model" in chosen:
        if asked:
            raise InputError(
                f"Setting '{asked[0]}' is for training a role VAE, and 'editing.model' names a "
                "saved one. Give only one of the two."
            )
        return model
    data = settings.data.but(**_NOT_LEARNT) == Data().but(**_NOT_LEARNT)
    blocks = [*model.grouping.items()] == [*resolve_grouping(settings.editing.grouping).items()]
    same = data and blocks and model.settings == settings.role_vae and settings.seed == 0
    return model if same and not asked else None
