"""What must be refused or warned of, so that no file is lost and no answer is silently wrong."""

import io
import json
import shutil
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import AutoModel, ModernBertConfig, PreTrainedTokenizerFast

import unbraid
from unbraid.definitions.layers import AdaptiveSoftmax
from unbraid.definitions.settings import VAESettings
from unbraid.definitions.vae_training import untrained_vae
from unbraid.pipeline.jobs import job
from unbraid.pipeline.run import Run
from unbraid.runtime import store
from unbraid.runtime.errors import InputError, UnbraidError
from unbraid.runtime.files import checksum
from unbraid.runtime.schedule import Training
from unbraid.runtime.training import fit
from unbraid.syntax.encoder import WordEncoder
from unbraid.syntax.settings import Encoding
from unbraid.syntax.vectors import Vectors, write_vectors
from unbraid.syntax.words import WordPieces

ROOT = Path(__file__).parents[1]
BERT = "google/bert_uncased_L-2_H-128_A-2"
SENTENCE = "the old farmer sold his horses"
no_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run.json", "[1, 2]"),
        ("run.json", '{"mine": true}'),
        ("run.json", "not JSON"),
        ("book/index.html", "<p>mine</p>"),
        ("tables/20_mine_1.tex", "mine"),
        ("notebooks/01_data.ipynb", "{}"),
        ("results/01_data.csv", "mine"),
    ],
)
def test_a_folder_that_belongs_to_something_else_is_refused(tmp_path, name, content):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=name):
        unbraid.run("smoke", only="01", out=tmp_path)
    assert files(tmp_path) == {tmp_path / name: content.encode()}


def test_a_profile_does_not_write_over_another(tmp_path):
    shutil.copy(ROOT / "outputs/laptop/run.json", tmp_path)
    with pytest.raises(InputError, match="run of 'laptop', which 'smoke'"):
        unbraid.run("smoke", out=tmp_path)
    with pytest.raises(InputError, match="run of 'laptop', which 'smoke'"):
        Run("01_data", "smoke", out=tmp_path)
    assert list(files(tmp_path)) == [tmp_path / "run.json"]


@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_a_loss_that_is_not_finite_stops_training_though_validation_is_fine(value):
    model = torch.nn.Linear(1, 1)

    class Task:
        def batches(self, size, rng):
            return list(np.arange(4)[:, None])

        def loss(self, rows, done):
            return model.weight.sum() + (value if rows[0] == 2 else 0)

        def validate(self):
            return {"loss": 1.0}

    with pytest.raises(UnbraidError, match=f"training loss is {value} at step 3"):
        fit(model, Task(), Training(epochs=1))


def test_the_softmax_that_a_gpu_uses_gives_the_same_losses():
    torch.manual_seed(0)
    softmax, hidden, targets = AdaptiveSoftmax(32, 32100), torch.randn(600, 32), torch.arange(32100)
    softmax.adapt(torch.rand(32100))
    edges = torch.tensor([0, *softmax.tree.cutoffs])
    ranks = torch.cat([edges[:-1], edges[1:] - 1, targets[::50]])[:600]
    targets = softmax.rank.argsort()[ranks]
    found = softmax.through_every_cluster(hidden, targets)
    torch.testing.assert_close(found, softmax(hidden, targets))


@no_gpu
def test_a_slurm_job_that_asked_for_a_gpu_does_not_train_without_one(tmp_path):
    settings = {"cluster": {"executor": "slurm", "gpus": 1}, "device": "auto"}
    parameters = {"profile": "smoke", "settings": settings, "out": str(tmp_path)}
    command = job("cell", "cell", parameters, "key").command
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as ended:
        assert b"asks Slurm for a GPU" in ended.stderr.read()
        assert ended.wait() == 2 and not files(tmp_path)


def test_a_large_corpus_is_hashed_once_for_all_jobs_and_again_when_it_changes(tmp_path):
    path = tmp_path / "corpus"
    for byte in (b"a", b"b"):
        path.write_bytes(byte * store.LARGE_FILE)
        first, second = store.Store(tmp_path / "store"), store.Store(tmp_path / "store")
        assert first.checksum(path) == second.checksum(path) == checksum(path)
        assert (len(first.computed), len(second.computed)) == (1, 0)


def test_shards_are_not_opened_again_for_each_batch(tmp_path):
    paths = [tmp_path / f"{number}.npy" for number in range(70)]
    for number, path in enumerate(paths):
        write_vectors(path, [np.full((2, 3), number)])
    vectors = Vectors(paths)
    paths[1].unlink()
    assert vectors.take(np.array([139, 2, 0]))[:, 0].tolist() == [69, 1, 0]


@pytest.fixture(scope="module")
def modern(tmp_path_factory):
    """A small ModernBERT: rotary positions, and a byte-level tokenizer that adds no space."""
    folder, marks = tmp_path_factory.mktemp("modern"), ["[PAD]", "[CLS]", "[SEP]", "[UNK]"]
    pieces = Tokenizer(models.BPE())
    bytewise = pre_tokenizers.ByteLevel(add_prefix_space=False)
    pieces.pre_tokenizer = pre_tokenizers.Sequence([bytewise])
    trainer = trainers.BpeTrainer(special_tokens=marks, initial_alphabet=bytewise.alphabet())
    pieces.train_from_iterator([f"a {SENTENCE}"], trainer)
    pieces.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="[PAD]").save_pretrained(folder)
    ids = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
    config = ModernBertConfig(vocab_size=pieces.get_vocab_size(), **sizes, **ids)
    AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


def test_words_get_the_pieces_that_they_have_in_running_text(modern):
    for name in (modern, BERT):
        pieces = WordPieces(name)
        (found,) = pieces.split([SENTENCE.replace("farmer", "farm\xader").split()])
        whole = pieces.tokenizer(f" {SENTENCE}", add_special_tokens=False)["input_ids"]
        assert found == [[piece] for piece in whole]


def test_an_encoder_with_no_absolute_positions_says_that_it_shifts_none(modern, capsys):
    for name, absolute in ((BERT, True), (modern, False)):
        encoder = WordEncoder(Encoding(model=name, layers=(1,)), "cpu")
        still, moved = encoder.embed([SENTENCE.split()] * 2, shifts=[0, 9])
        assert np.allclose(still, moved, atol=1e-5) != absolute
        assert ("no absolute positions" in capsys.readouterr().err) != absolute


@pytest.fixture(scope="module", params=["vae", "role_vae"])
def model(request):
    if request.param == "role_vae":
        return unbraid.load(next((ROOT / "lib/unbraid/data/models").glob("role*")), "cpu")
    return untrained_vae("vae", VAESettings(hidden_size=8, embedding_size=8), device="cpu")


def test_encode_warns_of_what_it_cannot_hold(model):
    with pytest.warns(UserWarning, match=r"1 of 2 definitions \(the first is number 1\)") as caught:
        model.encode(["a small tree", "a small 木"])
    assert caught[0].filename == __file__


def test_invisible_characters_do_not_change_a_code(model):
    with warnings.catch_warnings(action="error"):
        plain, marked = model.encode(["a young farmer", "a young \u200b farm\xader"])
    np.testing.assert_allclose(plain, marked, atol=1e-5)


def test_a_lone_surrogate_is_refused(model):
    for call in (model.encode, lambda words: WordPieces(BERT).split([words])):
        with pytest.raises(InputError, match="lone surrogate"):
            call(["tree\ud83d"])


@pytest.mark.parametrize("path", [None, io.StringIO(), 3, b"folder"])
def test_load_refuses_what_is_not_a_path(path):
    with pytest.raises(InputError, match="name or folder"):
        unbraid.load(path)


def test_a_saved_config_with_any_key_missing_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/fixtures/released/models", tmp_path / "models"))
    tried = 0
    for path in Path().glob("*/config.json"):
        text = path.read_text()
        saved = json.loads(text)
        group = "encoding" if "encoding" in saved else "settings"
        keys = [*((None, key) for key in saved), *((group, key) for key in saved.get(group, ()))]
        for inside, key in keys if "family" in saved else ():
            config = json.loads(text)
            del (config[inside] if inside else config)[key]
            path.write_text(json.dumps(config))
            with pytest.raises(InputError):
                unbraid.load(path.parent, "cpu")
            tried += 1
        path.write_text(text)
    assert tried > 100
