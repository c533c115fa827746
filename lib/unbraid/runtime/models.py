"""Kinds of model, and the folder that one is saved as: config.json and safetensors."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from unbraid.runtime.errors import InputError, suggest
from unbraid.runtime.files import Stamp, json_bytes, read_json, stamp, write_bytes

FORMAT_VERSION = 1
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
Saved = dict[str, Any]  # the content of a config.json
KINDS: dict[str, dict[str, Any]] = defaultdict(dict)  # each class, by its family and its kind
# The settings that format 1 has always held. One added since takes its default if it is absent.
_ALWAYS_SAVED = {
    "definition_vae": """bidirectional dropout embedding_size hidden_size kl_warmup kl_weight
        latent_size posterior pretrained role_size softmax summary
        train_embeddings""",
    "extent_vae": """blanked dropout embedding_size hidden_size kl_weight latent_size
        learned_size pretrained tagger_layers tagger_size vocabulary_size""",
    "flan_definer": """dropout hints pretrained roles train_encoder""",
    "meaning_map": """layers model""",
    "role_vae": """blended coverage dropout embedding_size hidden_size kl_weight
        learned_size places pretrained restyled slot_size tagger_layers
        tagger_size""",
    "syntax_map": """layers model""",
    "word_definer": """dropout embedding_size hidden_size kl_weight latent_size pretrained
        prior role_size vocabulary_size""",
}


class Model(nn.Module):
    """A subclass that names its `kind` can be trained, stored, loaded and drawn by that name."""

    family: ClassVar[str] = ""  # kinds that are built from the same settings
    kind: ClassVar[str]
    colour: ClassVar[str] = "grey"  # of `report.style.PALETTE`, or any that matplotlib knows
    # A kind that has settled gets a `version` of its own, to be raised when its results change.
    # Until then the store knows it by its code, and trains it again after every edit.
    version: ClassVar[int]
    wide = False  # whether its matrix products are large enough for bfloat16 to pay on a CPU
    _own: frozenset[Stamp] = frozenset()  # the files that it was loaded from or saved to

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        kinds = KINDS[cls.family]
        if "kind" in vars(cls) and "version" not in vars(kinds.get(cls.kind, Model)):
            kinds[cls.kind] = cls

    def config(self) -> Saved:
        """All that `rebuild` needs."""
        raise NotImplementedError

    @classmethod
    def rebuild(cls, folder: Path, config: Saved) -> "Model":
        """The saved model, but for its weights."""
        raise NotImplementedError

    def files(self) -> dict[str, bytes]:
        """The content of its folder. The configuration comes last, and marks that as complete."""
        header = {"format_version": FORMAT_VERSION, "family": self.family}
        return {WEIGHTS: _packed(self.state_dict()), CONFIG: json_bytes(header | self.config())}

    def save(self, folder: Path | str, *, overwrite: bool = False) -> None:
        """Unless `overwrite`, it replaces only itself: as it is now, was loaded or was saved."""
        files = self.files()
        folder = check_replaceable(folder, files, self._own, overwrite=overwrite)
        for name, content in files.items():
            write_bytes(folder / name, content)
        self._own |= {stamp(folder / name) for name in files}

    @classmethod
    def load(cls, folder: Path, config: Saved) -> Self:
        """The model of this family that `save` wrote to `folder`, given its configuration."""
        kinds, kind = KINDS[cls.family], str(config.get("model", cls.family))
        if kind not in kinds:
            raise InputError(f"{folder / CONFIG}: unknown model '{kind}'. {suggest(kind, kinds)}")
        saved = config.get("settings", config.get("encoding"))
        wanted = _ALWAYS_SAVED.get(cls.family, "").split()
        _check_keys(folder, wanted, saved if isinstance(saved, dict) else {})
        try:
            model = kinds[kind].rebuild(folder, config)
        except KeyError as error:
            raise InputError(f"{folder / CONFIG} lacks {error}.") from None
        _check_keys(folder, model.config(), config)
        load_weights(folder, model)
        model._own = frozenset(stamp(path) for path in folder.iterdir() if path.is_file())
        return model


def _check_keys(folder: Path, wanted: Iterable[str], saved: Saved) -> None:
    if missing := [f"`{key}`" for key in wanted if key not in saved]:
        raise InputError(f"{folder / CONFIG} lacks {', '.join(missing)}.")


def _packed(tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    # Copies, because cuDNN keeps an LSTM's weights as views of one buffer.
    copies = {name: t.detach().to("cpu", copy=True).contiguous() for name, t in tensors.items()}
    return save(copies, metadata)


def write_tensors(
    path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None
) -> None:
    write_bytes(path, _packed(tensors, metadata))


def check_replaceable(
    folder: Path | str,
    files: Mapping[str, bytes | None],
    own: Container[Stamp] = (),
    *,
    overwrite: bool = False,
) -> Path:
    """The folder, unless writing `files` there would lose something, or mix two models."""
    if not isinstance(folder, str | PathLike):
        raise InputError(f"Expected a folder to save the model in, not {folder!r:.60}.")
    folder = Path(folder).expanduser()
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"The model cannot be saved in {folder}: a file stands in its way.")
    paths = [folder / name for name in files]
    if (folder / CONFIG).exists():
        try:
            read_config(folder)  # another library's model is refused even with `overwrite`
        except InputError as error:
            raise InputError(f"Saving would overwrite something else. {error}") from None
    else:
        paths += folder.glob("*.safetensors")
    for path in () if overwrite else filter(Path.is_file, paths):
        content = files.get(path.name)
        if stamp(path) not in own and not (content and path.read_bytes() == content):
            raise InputError(
                f"{folder} holds another model, or your own files: {path.name} is in the way. "
                "Choose another folder, or give --overwrite (in Python, overwrite=True)."
            )
    return folder


def read_config(folder: Path) -> Saved:
    path = folder / CONFIG
    try:
        config = read_json(path)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else f"not valid JSON ({error})"
        raise InputError(f"{path}: {cause}. Is {folder} the folder of a saved model?") from None
    if not isinstance(config, dict) or not isinstance(config.get("format_version"), int):
        raise InputError(f"{path} has no format_version: it is not an Unbraid model.")
    if config["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {config['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade Unbraid."
        )
    return config


def load_weights(folder: Path, model: nn.Module) -> None:
    path = folder / WEIGHTS
    try:
        model.load_state_dict(load_file(path))
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path} is missing or damaged ({error}).") from None
    except RuntimeError as error:
        detail = str(error).splitlines()[-1].strip()
        raise InputError(f"{path} does not fit {CONFIG} beside it: {detail}") from None
