"""Record what a release promises, for the tests: all that its manual shows, and its saved models.

Run it with that release on the path, from our root:
`PYTHONPATH=RELEASE/lib python scripts/record_release.py tests/fixtures/released COMMIT`.
"""

import inspect
import json
import os
import pkgutil
import re
import sys
from pathlib import Path

import torch
import typer
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoModel, BertConfig, BertTokenizer, T5Config, T5ForConditionalGeneration

import unbraid
from unbraid import cli
from unbraid.definitions import shipped
from unbraid.definitions.extent_vae.training import train_decoder, train_tagger
from unbraid.definitions.factors import GROUPINGS
from unbraid.definitions.modelling.flan import FlanDefiner
from unbraid.definitions.modelling.vectors import WordVectors
from unbraid.definitions.modelling.vocabulary import Vocabulary
from unbraid.definitions.modelling.word_models import WORD_MODELS
from unbraid.definitions.pieces import load_pieces
from unbraid.definitions.role_vae.training import train_role_vae
from unbraid.definitions.settings import (
    ExtentVAESettings,
    FlanSettings,
    RoleVAESettings,
    VAESettings,
    WordModelSettings,
)
from unbraid.definitions.vae_training import train_vae
from unbraid.runtime.schedule import Training
from unbraid.settings.groups import Settings
from unbraid.settings.project import CHECKOUT
from unbraid.syntax.meaning_map import MeaningMap
from unbraid.syntax.settings import Encoding
from unbraid.syntax.syntax_map import SyntaxMap

TEXT = "a small tree with white flowers"
PAGES = {
    p.stem: p.read_text("utf-8") for p in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]
}
CODE = "\n".join(re.findall(r"```.*?```|`[^`]+`", "\n".join(PAGES.values()), re.S))
WORDS = set(re.findall(r"--[\w-]+|-k\b|\w+", CODE))


def shown(owner: object) -> dict[str, str]:
    """Those of its names that the manual has, each with the parameters that it has."""
    found = {}
    for name in sorted(WORDS.intersection([*dir(owner), *getattr(owner, "__all__", ())])):
        value = getattr(owner, name)
        if name[0] != "_" and (getattr(value, "__module__", None) or "").startswith("unbraid."):
            taken = inspect.signature(value).parameters if inspect.isfunction(value) else ()
            found[name] = " ".join(each for each in taken if each in WORDS)
    return found


def names() -> dict[str, dict[str, str]]:
    """By the path of each module or name that the manual imports or mentions."""
    paths = {"unbraid", *re.findall(r"\bunbraid(?:\.\w+)+", CODE), "unbraid.runtime.models.Model"}
    for module, imported in re.findall(r"from (unbraid\S*) import (.*)", CODE):
        paths |= {f"{module}.{name}" for name in imported.split(", ")}
    found = {}
    for path in sorted(paths - {"unbraid.gpu_check"}):
        owner = pkgutil.resolve_name(path)
        found[path] = shown(owner)
        if inspect.ismodule(owner):  # less what it only imports for its own use
            homes = {name: getattr(owner, name).__module__ for name in found[path]}
            own = [n for n, home in homes.items() if home.startswith(owner.__name__)]
            found[path] = {name: found[path][name] for name in own}
    return found


def flags() -> dict[str, list[str]]:
    return {
        name: [
            f
            for p in command.params
            for f in p.opts + p.secondary_opts
            if f[0] == "-" and f in WORDS
        ]
        for name, command in typer.main.get_command(cli.app).commands.items()
    }


def examples() -> dict[str, str]:
    """Each page, cut down to its blocks of code and the commands in its sentences."""
    code = r"^```.*?^```|`unbraid run \w[^`]*`"
    return {name: "\n".join(re.findall(code, PAGES[name], re.S | re.M)) for name in sorted(PAGES)}


def tiny_pretrained(texts: list[str]) -> None:
    """A T5 and a BERT of a few kilobytes, so that the saved models are small and stand alone."""
    marks = ["<pad>", "</s>", "<unk>", *(f"<extra_id_{i}>" for i in range(13))]
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer.train_from_iterator(texts, trainers.BpeTrainer(vocab_size=260, special_tokens=marks))
    sizes = {"d_model": 256, "d_kv": 2, "d_ff": 2, "num_layers": 1, "num_heads": 1}
    config = T5Config(vocab_size=260, decoder_start_token_id=0, **sizes)
    T5ForConditionalGeneration(config).half().save_pretrained("t5")
    tokenizer.save("t5/tokenizer.json", pretty=False)

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *TEXT.split()]
    BertTokenizer({word: i for i, word in enumerate(words)}).save_pretrained("bert")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 16}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=1, num_attention_heads=1, **sizes)
    AutoModel.from_config(config).save_pretrained("bert")


def saved_models(commit: str) -> dict[str, dict[str, object]]:
    """Save a model of each kind under `commit`, and give what each makes of `TEXT`."""
    torch.manual_seed(0)
    rows = shipped.wordnet().sample(60, random_state=0)
    if not Path("t5").exists():  # earlier releases' models need it as it is
        tiny_pretrained([*rows["text"], *[TEXT] * 5, "an An A n"])
    small = {"pretrained": "t5", "hidden_size": 8, "embedding_size": 4}
    vae, training = VAESettings(latent_size=3, role_size=4, **small), Training(epochs=2)
    found = {k: train_vae(k, rows, rows, vae, training)[0] for k in ("vae", "dsr_vae", "cvae")}
    separate = vae.but(posterior="separate", softmax="full")
    found["dsr_vae_separate"] = train_vae("dsr_vae", rows, rows, separate, training)[0]
    blocks = RoleVAESettings(slot_size=2, learned_size=2, tagger_size=4, **small)
    found["role_vae"] = train_role_vae(rows, rows, GROUPINGS["4"], blocks, training)[0]
    extents = ExtentVAESettings(
        latent_size=32, learned_size=2, tagger_size=4, vocabulary_size=20, **small
    )
    found["extent_vae"] = train_tagger(rows, GROUPINGS["4"], extents, training)[0]
    train_decoder(found["extent_vae"], rows, rows, training)

    words = WordModelSettings(latent_size=2, role_size=4, **small)
    parts = Vocabulary.of(rows["tokens"], 20), WordVectors.of_pieces(load_pieces("t5"), 4)
    found |= {f"defining_{kind}": model(words, *parts) for kind, model in WORD_MODELS.items()}
    found["flan_t5"] = FlanDefiner(FlanSettings(pretrained="t5"), ["oak"], [TEXT])
    mapping = Encoding(model="bert", layers=(1,)), torch.randn(8, 2).numpy()
    found["syntax_map"] = SyntaxMap(*mapping)
    found["meaning_map"] = MeaningMap(*mapping, torch.rand(11).numpy())

    outputs: dict[str, dict[str, object]] = {}
    for kind, model in found.items():
        name = f"{commit}/{kind}"
        model.save(name)
        model = unbraid.load(Path.cwd() / name, "cpu")
        if hasattr(model, "define"):
            outputs[name] = {"text": model.define(["oak"], max_pieces=6)}
        elif kind == "meaning_map":
            outputs[name] = {"numbers": model.encode([TEXT])[0].tolist()}
        elif kind == "syntax_map":
            outputs[name] = {"numbers": model.transform([TEXT.split()])[0].ravel().tolist()}
        else:
            codes = model.encode([TEXT])
            written = model.decode(codes, method="sample", max_pieces=6)
            outputs[name] = {"numbers": codes[0, :16].tolist(), "text": written}
        outputs[name]["methods"] = shown(type(model))
    return outputs


if __name__ == "__main__":
    folder = Path(sys.argv[1]).absolute()
    os.chdir(folder / "models")
    records = {
        "flags": flags(),
        "names": names(),
        "examples": examples(),
        "defaults": Settings().model_dump(mode="json"),
        "outputs": json.loads((folder / "outputs.json").read_text()) | saved_models(sys.argv[2]),
    }
    for name, record in records.items():
        (folder / f"{name}.json").write_text(json.dumps(record, indent=1) + "\n")
