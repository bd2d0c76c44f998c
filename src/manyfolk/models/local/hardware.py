"""Picks the device and the number format, and fits a loaded network to them."""

from copy import deepcopy
from dataclasses import dataclass
from timeit import repeat
from typing import Any

import torch


@dataclass(frozen=True)
class Hardware:
    device: str
    dtype: str
    batch_tokens: int


def find_hardware() -> Hardware:
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware("cuda", "bfloat16" if native else "float16", 4096)
    if torch.backends.mps.is_available():
        return Hardware("mps", "float16", 1024)
    # Native bfloat16 is several times faster than float32; emulated, it is several times slower.
    return Hardware("cpu", "bfloat16" if _native_bfloat16() else "float32", 384)


def _native_bfloat16() -> bool:
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def multiply_rate(hardware: Hardware) -> float:
    """Floating-point operations a second in a large matrix multiplication, measured now."""
    dtype = getattr(torch, hardware.dtype)
    inputs, weights = (torch.ones(rows, 2048, dtype=dtype, device=hardware.device) for rows in (1024, 4096))
    # Reading one number back waits for a GPU to finish.
    seconds = min(repeat(lambda: (inputs @ weights.T)[0, 0].item(), number=1, repeat=4))
    return 2 * inputs.numel() * len(weights) / seconds


class PrepackedLinear(torch.nn.Module):  # type: ignore[misc]
    """A linear layer whose weights are laid out for oneDNN once, rather than again in every multiplication."""

    def __init__(self, linear: Any, batch_tokens: int) -> None:
        super().__init__()
        self._packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), batch_tokens)
        self.bias = linear.bias

    def forward(self, inputs: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._packed, self.bias, "none", [], "")


def prepack(network: Any, hardware: Hardware) -> None:
    x86 = torch.cpu.get_capabilities().get("avx2") and torch.backends.mkldnn.is_available()
    if hardware.device != "cpu" or not x86 or (hardware.dtype == "bfloat16" and not _native_bfloat16()):
        return
    for parent in [module for module in network.modules() if type(module) is not torch.nn.Linear]:
        for name in [name for name, child in parent.named_children() if type(child) is torch.nn.Linear]:
            setattr(parent, name, PrepackedLinear(getattr(parent, name), hardware.batch_tokens))


class FullPrecisionHead(torch.nn.Module):  # type: ignore[misc]
    """In bfloat16 a logit near 20 moves in steps of 0.125, which is three points of probability."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear = deepcopy(linear).float()

    def forward(self, inputs: Any) -> Any:
        return self.linear(inputs.float())
