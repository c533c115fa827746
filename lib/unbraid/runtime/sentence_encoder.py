"""A pretrained model as one vector a text, as sentence-transformers gives it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from huggingface_hub import try_to_load_from_cache

from unbraid.runtime.device import choose_device, seeded
from unbraid.runtime.errors import InputError
from unbraid.runtime.hub import check_tokenizer, check_weights, first_position, loading, model_file


class SentenceEncoder:
    """`steps` says what is done with the token vectors. If not `trained`, weights are fresh."""

    def __init__(
        self, name: str, device: str = "auto", trained: bool = True, seed: int = 0
    ) -> None:
        if not Path(name, "modules.json").is_file():
            model_file(name, "config.json")
        from sentence_transformers import SentenceTransformer

        # No option keeps sentence-transformers from the pickle of a layer after the transformer.
        no_pickle = InputError(f"'{name}' keeps weights in a pickle. Save it as safetensors.")
        with loading(name), patch.object(torch, "load", side_effect=no_pickle):
            # A cache that was never asked for modules.json would pass for a model without one.
            local = Path(name).is_dir() or bool(try_to_load_from_cache(name, "modules.json"))
            self.model = SentenceTransformer(
                name,
                device=str(choose_device(device)),
                local_files_only=local,
                model_kwargs={"use_safetensors": True, "dtype": torch.float32},
            )
            if (network := self.model.transformers_model) is not None:
                self._complete(name, network)
            self(["a trial"])
        if not trained:
            self._forget(seed)
        self.steps = [
            f"{part.pooling_mode} pooling" if hasattr(part, "pooling_mode") else type(part).__name__
            for part in self.model
        ][1:]

    def _complete(self, name: str, network: Any) -> None:
        """Refuse missing weights, and supply what a model made for other uses leaves unsaid."""
        learnt = ((key, each) for key, each in network.named_parameters() if each.requires_grad)
        check_weights(
            name, (key for key, each in learnt if not hasattr(each, "_is_hf_initialized"))
        )
        check_tokenizer(name, tokenizer := self.model.tokenizer)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        if first := first_position(network):
            room = network.config.max_position_embeddings - first
            self.model.max_seq_length = min(self.model.max_seq_length, room)

    def _forget(self, seed: int) -> None:
        with seeded(seed):
            for part in self.model.modules():
                if reset := getattr(part, "reset_parameters", None):
                    reset()
        if (network := self.model.transformers_model) is not None:
            with seeded(seed):
                network.load_state_dict(type(network)(network.config).state_dict())

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return self.model.encode(list(texts), show_progress_bar=False)
