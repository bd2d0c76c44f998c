"""Half of a network's multiplications in 8-bit integers, which a CPU with VNNI does about four times as fast.

Only the gate and up projections are quantised, since the other layers would lose too much accuracy.
"""

from typing import Any

import torch
from scipy.linalg import hadamard

_BLOCK, _LARGEST, _ZERO = 128, 127, 128
# A few channels are far larger than the rest, and would take the whole range. The same rotation of the inputs and of
# the weights spreads them out, and leaves their product as it was.
_ROTATION = torch.tensor(hadamard(_BLOCK) / _BLOCK**0.5, dtype=torch.float32)


def _quantised(rows: Any) -> tuple[Any, Any]:
    """The rows, rotated and rounded to whole numbers in int8's range, and each row's step size."""
    rotated = (rows.reshape(-1, _BLOCK) @ _ROTATION).view(rows.shape)
    step = rotated.abs().amax(-1, keepdim=True).clamp_min_(1e-12) / _LARGEST
    return rotated.div_(step).round_(), step


class IntegerLinear(torch.nn.Module):  # type: ignore[misc]
    """An int8 linear layer. It takes quantised inputs, and its output must still be multiplied by their step size."""

    def __init__(self, linear: Any, batch_tokens: int) -> None:
        super().__init__()
        counts, steps = _quantised(linear.weight.detach())
        self._packed = torch.ops.onednn.qlinear_prepack(counts.to(torch.int8), [batch_tokens, linear.in_features])
        self._steps = steps.flatten()
        self._zeros = torch.zeros(len(steps), dtype=torch.long)

    def forward(self, counts: Any) -> Any:
        return torch.ops.onednn.qlinear_pointwise(
            counts, 1.0, _ZERO, self._packed, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )


class IntegerMLP(torch.nn.Module):  # type: ignore[misc]
    """Llama's feed-forward block, which has SiLU and no biases, with its gate and up projections in int8."""

    def __init__(self, mlp: Any, batch_tokens: int) -> None:
        super().__init__()
        self.gate_proj, self.up_proj = (IntegerLinear(part, batch_tokens) for part in (mlp.gate_proj, mlp.up_proj))
        self.down_proj = mlp.down_proj

    def forward(self, inputs: Any) -> Any:
        counts, step = _quantised(inputs)
        counts = counts.add_(_ZERO).to(torch.uint8)
        gate = torch.nn.functional.silu(self.gate_proj(counts).mul_(step), inplace=True)
        # The up projection's step can wait until the rows are narrow again.
        return self.down_proj(gate.mul_(self.up_proj(counts))).mul_(step)
