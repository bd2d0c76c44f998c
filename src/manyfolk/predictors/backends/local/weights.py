"""Loads a network's weights, and lays them out for the hardware."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, AutoConfig, AutoModelForCausalLM, GenerationConfig

from manyfolk.predictors.backends.local.hardware import Hardware, native_bfloat16
from manyfolk.predictors.backends.local.integers import IntegerMLP
from manyfolk.predictors.backends.local.source import weight_files

_MOST_FLOAT32_BYTES = 8 << 30
_WIDENED_AT_ONCE = 1 << 21


def is_llama_like(config: Any) -> bool:
    """Whether a network is built like Llama and only ever calls its linear layers, so that those may be replaced."""
    return config.model_type in {"llama", "mistral", "qwen2", "qwen3", "smollm3", "phi3", "gemma3_text", "olmo2"}


def load(folder: Path, hardware: Hardware) -> Any:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    narrow = _stays_narrow(folder, config, hardware)
    dtype = torch.bfloat16 if narrow else getattr(torch, hardware.dtype)
    if not (narrow or (is_llama_like(config) and can_prepack(hardware))) or hasattr(config, "quantization_config"):
        return AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, use_safetensors=True, trust_remote_code=False)
    # transformers would map the files, whose pages then stay in memory beside the prepacked copy.
    weights: dict[str, torch.Tensor] = {}
    for name in weight_files(folder):
        with safe_open(folder / name, "pt", backend="pread") as file:
            weights |= {key: file.get_tensor(key).to(dtype) for key in file.offset_keys()}
    family = MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
    module = family.from_pretrained(None, config=config, state_dict=weights, dtype=dtype, trust_remote_code=False)
    if (folder / "generation_config.json").exists():
        module.generation_config = GenerationConfig.from_pretrained(folder, trust_remote_code=False)
    return module


def optimise(module: Any, hardware: Hardware) -> None:
    """Replaces a Llama-like network's linear layers with faster or more precise ones for this hardware."""
    if not is_llama_like(module.config):
        return
    if module.dtype == torch.bfloat16 and hardware.dtype == "float32":
        _replace_linear(module.model, WideningLinear)
        module.float()
        return
    if module.dtype == torch.bfloat16:
        module.lm_head = FullPrecisionHead(module.lm_head)
    if hardware.integers:
        for layer in module.model.layers:
            layer.mlp = IntegerMLP(layer.mlp, hardware.batch_tokens)
    if can_prepack(hardware):
        _replace_linear(module, lambda linear: PrepackedLinear(linear, hardware.batch_tokens))


def _replace_linear(module: Any, replacement: Callable[[Any], Any]) -> None:
    for parent in [part for part in module.modules() if type(part) is not torch.nn.Linear]:
        for name in [name for name, child in parent.named_children() if type(child) is torch.nn.Linear]:
            setattr(parent, name, replacement(getattr(parent, name)))


def _stays_narrow(folder: Path, config: Any, hardware: Hardware) -> bool:
    """Whether weights that come in bfloat16 stay so in memory, since in float32 they would crowd a laptop."""
    if hardware.dtype != "float32" or not is_llama_like(config) or config.dtype != torch.bfloat16:
        return False
    return 2 * sum((folder / name).stat().st_size for name in weight_files(folder)) > _MOST_FLOAT32_BYTES


def can_prepack(hardware: Hardware) -> bool:
    x86 = torch.cpu.get_capabilities().get("avx2") and torch.backends.mkldnn.is_available()
    return bool(hardware.device == "cpu" and x86 and (hardware.dtype != "bfloat16" or native_bfloat16()))


class PrepackedLinear(torch.nn.Module):  # type: ignore[misc]
    """A linear layer whose weights are laid out for oneDNN once, rather than again in every multiplication."""

    def __init__(self, linear: Any, batch_tokens: int) -> None:
        super().__init__()
        self._packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), batch_tokens)
        self.bias = linear.bias

    def forward(self, inputs: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._packed, self.bias, "none", [], "")


class WideningLinear(torch.nn.Module):  # type: ignore[misc]
    """A linear layer that computes in float32 from weights in bfloat16, which it widens a few rows at a time."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._parts = linear.weight.detach().split(_WIDENED_AT_ONCE // linear.in_features)
        self.bias = linear.bias

    def forward(self, inputs: Any) -> Any:
        outputs = torch.cat([torch.nn.functional.linear(inputs, part.float()) for part in self._parts], dim=-1)
        return outputs if self.bias is None else outputs + self.bias


class FullPrecisionHead(torch.nn.Module):  # type: ignore[misc]
    """The output layer in float32. In bfloat16 a logit near 20 moves in steps of three points of probability."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear = deepcopy(linear).float()

    def forward(self, inputs: Any) -> Any:
        return self.linear(inputs.float())
