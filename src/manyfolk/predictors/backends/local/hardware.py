"""Picks the device, the number format and the size of a batch."""

import ctypes
import platform
from dataclasses import dataclass
from timeit import repeat
from typing import Any

import torch

SMALLEST_BATCH = 32
HELD_BATCHES = 8
"""Writing holds the keys and values of at most this many batches of tokens."""
_INT8_MODELS = {"HuggingFaceTB/SmolLM2-1.7B-Instruct"}
"""Models whose answers were measured to move no further in int8 than in bfloat16."""


@dataclass(frozen=True)
class Hardware:
    """The device and number format on which a model runs."""

    device: str
    dtype: str
    batch_tokens: int
    """The most tokens in a batch. A GPU that is short of memory gets fewer."""
    integers: bool = False

    @property
    def numbers(self) -> str:
        return f"{self.dtype} and int8" if self.integers else self.dtype


def find_hardware(model: str) -> Hardware:
    # Never float16, whose range is too small for some models, such as Gemma 3.
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware("cuda", "bfloat16" if native else "float32", 4096)
    if torch.backends.mps.is_available():
        return Hardware("mps", "bfloat16", 1024)
    # Native bfloat16 is several times faster than float32; emulated, it is several times slower.
    if native_bfloat16():
        return Hardware("cpu", "bfloat16", 512)
    return Hardware("cpu", "float32", 512, integers=model in _INT8_MODELS and native_integers())


def native_integers() -> bool:
    """Whether the CPU has VNNI, without which sums of int8 products can overflow."""
    return bool(torch.cpu.get_capabilities().get("avx512_vnni"))


def native_bfloat16() -> bool:
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def keep_freed_memory() -> None:
    """Stops glibc from handing freed activations back to the system, which costs a tenth of the time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 256 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)


def fitting_batch(hardware: Hardware, config: Any) -> int:
    """The tokens of a batch that fits in half the memory that the weights have left free on a GPU.

    It is a power of two, so that a little more or less free memory seldom changes which tokens go together.
    """
    if hardware.device != "cuda":
        return hardware.batch_tokens
    width, heads = config.hidden_size, getattr(config, "num_attention_heads", 1)
    kept = 2 * config.num_hidden_layers * width * (getattr(config, "num_key_value_heads", None) or heads) // heads
    # A layer's activations come to about 32 widths. Logits take two float32 copies, for about one token in eight.
    numbers = HELD_BATCHES * kept + 32 * width + config.vocab_size // 2
    free, _ = torch.cuda.mem_get_info()
    tokens = max(free // 2 // (numbers * getattr(torch, hardware.dtype).itemsize), SMALLEST_BATCH)
    return min(hardware.batch_tokens, 1 << (tokens.bit_length() - 1))


def multiply_rate(hardware: Hardware) -> float:
    """Floating-point operations a second in a large matrix multiplication, measured now."""
    dtype = getattr(torch, hardware.dtype)
    inputs, weights = (torch.ones(rows, 2048, dtype=dtype, device=hardware.device) for rows in (1024, 4096))
    # Reading one number back waits for a GPU to finish.
    seconds = min(repeat(lambda: (inputs @ weights.T)[0, 0].item(), number=1, repeat=4))
    return 2 * inputs.numel() * len(weights) / seconds
