"""Random shocks to demand, productivity and firms. They are keyed by replicate and month, so every arm has the same."""

from manyfolk.core.randomness import generator
from manyfolk.features.economy.state import State


def apply_shocks(state: State, size: float) -> None:
    """Draws a month's shocks, scaled by `size`, and lets the earlier ones fade."""
    life, parameters = state.life, state.parameters
    news = size * generator(life.seed, life.replicate, "shocks", state.month).normal(size=2 + len(state.appeal))
    state.outlook = parameters.shock_persistence * state.outlook + parameters.demand_shock * news[0]
    state.confidence += (state.outlook - state.confidence) / parameters.confidence_lag
    state.productivity = parameters.shock_persistence * state.productivity + parameters.productivity_shock * news[1]
    state.appeal = parameters.shock_persistence * state.appeal + parameters.firm_shock * news[2:]
