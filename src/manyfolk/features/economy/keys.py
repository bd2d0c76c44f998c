"""The keys that the economy adds to `worlds` and to a step's `policy`."""

from manyfolk.engine.settings.worlds import Policy, WorldsSettings
from manyfolk.features.economy.settings import EconomyPolicy, EconomySettings


class EconomyWorlds(WorldsSettings):
    """The `worlds` block, with the economy's key."""

    economy: EconomySettings | None = None
    """Work, money and prices."""


class EconomyChanges(Policy):
    """A step's `policy` that may change the economy."""

    economy: EconomyPolicy | None = None
    """Any of the economy's keys but `firms` and `shocks`. Only the keys that are given change."""
