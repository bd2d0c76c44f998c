"""How many humans an experiment would need, if the real effect is some share of the simulated one."""

import math

from scipy.special import ndtri

SHRINKAGES = (1.0, 0.5, 0.25)
POWER, SIGNIFICANCE = 0.8, 0.05


def humans_per_arm(effect: float, control_variance: float, treated_variance: float) -> int | None:
    """The humans that each arm needs for a two-sided test of two means, or None if there is no effect to find."""
    if not abs(effect) > 1e-6:
        return None
    strength = ndtri(1 - SIGNIFICANCE / 2) + ndtri(POWER)
    return max(2, math.ceil(strength**2 * (control_variance + treated_variance) / effect**2))
