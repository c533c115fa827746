"""How fluent a definition is, to a language model."""

from collections.abc import Sequence

import numpy as np
import torch

from unbraid.definitions.batches import pad
from unbraid.runtime.device import choose_device, send
from unbraid.runtime.errors import InputError
from unbraid.runtime.hub import pretrained, token_batches

PROMPT = "Definition:"


class Judge:
    """A causal language model, which reads each text as "Definition: TEXT."."""

    def __init__(self, name: str, device: str = "auto") -> None:
        self.device = choose_device(device)
        self.tokenizer = pretrained("AutoTokenizer", name)
        self.model = pretrained("AutoModelForCausalLM", name).to(self.device).eval()
        with torch.no_grad():
            one, other = self.model(torch.tensor([[5, 6], [5, 7]], device=self.device)).logits[:, 0]
        if (one - other).abs().max() > 1e-4 * one.abs().max():
            raise InputError(
                f"The model '{name}' is not a causal language model: it reads the words that come "
                "later. Give one that writes from left to right, such as GPT-2 or Llama."
            )

    def ids(self, text: str) -> list[int]:
        """After the model's start mark, if it has one. No part of the text becomes a mark."""
        found = self.tokenizer(text, split_special_tokens=True, return_special_tokens_mask=True)
        is_text = 1 - np.array(found["special_tokens_mask"])
        return found["input_ids"][: len(np.trim_zeros(is_text, "b"))]  # with no end mark

    def costs(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's nats and tokens. The stop counts, so a text pays for breaking off."""
        prompt = self.ids(PROMPT)
        sequences = [self.ids(f"{PROMPT} {text.rstrip('.')}.") for text in texts]
        lengths = np.array([len(ids) - len(prompt) for ids in sequences])
        nats = np.zeros(len(texts))
        for rows in token_batches([len(ids) for ids in sequences], self.device):
            ids = send(pad([sequences[row] for row in rows]).T, self.device)
            targets = ids[:, len(prompt) :]
            with torch.no_grad():  # padding comes last, where no real token can attend to it
                logits = self.model(ids[:, :-1], logits_to_keep=targets.shape[1]).logits
            logits = logits[:, -targets.shape[1] :]  # some models keep them all
            losses = logits.logsumexp(-1) - logits.gather(2, targets[..., None])[..., 0]
            real = np.arange(targets.shape[1]) < lengths[rows, None]
            nats[rows] = (losses.cpu().numpy() * real).sum(1)
        return nats, lengths
