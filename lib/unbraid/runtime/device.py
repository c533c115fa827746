"""Where computation runs, at what precision, and from which seed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.runtime.errors import InputError

CUDA_ADVICE = (
    "This PyTorch is built for the CPU alone. For the CUDA build, delete .venv and run "
    "`UNBRAID_INSTALLER=pip make env`."
)


def choose_device(name: str = "auto") -> torch.device:
    """The named device; "auto" is CUDA where there is one, else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
    except RuntimeError:
        raise InputError(f"Unknown device '{name}'. Use auto, cpu, cuda or cuda:N.") from None
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        advice = "" if torch.version.cuda else f" {CUDA_ADVICE}"
        raise InputError(f"Device '{name}' was asked for, but PyTorch finds no such GPU.{advice}")
    return device


def device_of(model: nn.Module) -> torch.device:
    return next(model.parameters()).device


def half_precision(device: torch.device) -> torch.dtype | None:
    """bfloat16 on a GPU that has it in hardware. Never float16, in which Flan-T5 overflows."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else None


def mixed_precision(device: torch.device) -> torch.autocast:
    dtype = half_precision(device)
    return torch.autocast(device.type, dtype=dtype, enabled=dtype is not None)


def native_bfloat16() -> bool:
    """Whether the processor has it in hardware, and oneDNN may use that."""
    # Older releases of torch cannot say.
    able = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    present = bool(able.get("avx512_bf16") or able.get("amx_bf16"))
    return present and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def trains_in_bfloat16(model: nn.Module, precision: str = "auto") -> bool:
    """On a CPU it pays only for a model that says that it is `wide`."""
    if precision != "auto":
        return precision == "bfloat16"
    if (device := device_of(model)).type == "cpu":
        return getattr(model, "wide", False) and native_bfloat16()
    return half_precision(device) is not None


@contextmanager
def bfloat16(device: torch.device, enabled: bool) -> Iterator[None]:
    """Mixed precision. Where a processor lacks it, oneDNN has no LSTM, so torch's own is used."""
    onednn: Any = torch.backends.mkldnn
    was_enabled = onednn.enabled
    onednn.enabled = was_enabled and (not enabled or native_bfloat16())
    try:
        with torch.autocast(device.type, dtype=torch.bfloat16, enabled=enabled):
            yield
    finally:
        onednn.enabled = was_enabled


@contextmanager
def full_precision() -> Iterator[None]:
    """Leave mixed precision for a block that cannot bear it."""
    with torch.autocast("cuda", enabled=False), torch.autocast("cpu", enabled=False):
        yield


def send(array: np.ndarray | Tensor, device: torch.device) -> Tensor:
    """Move an array to the device, through pinned memory so that the host does not wait."""
    tensor = torch.as_tensor(array)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def wait_for(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)


@contextmanager
def seeded(*parts: int, device: torch.device | None = None) -> Iterator[None]:
    """Draw torch's random numbers from a seed made of `parts`, then restore the caller's."""
    seed = int(np.random.SeedSequence(parts).generate_state(1)[0])
    gpus = [device] if device is not None and device.type == "cuda" else []
    with torch.random.fork_rng(devices=gpus):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        yield


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """No dropout and no gradients inside the block; the model's mode is restored after it."""
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(was_training)
