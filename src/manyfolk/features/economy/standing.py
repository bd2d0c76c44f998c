"""How each household's income compares with its bills."""

import numpy as np

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.features.economy.parameters import EconomyParameters
from manyfolk.features.economy.words import WORDS

_SENTENCES: dict[str, str] = WORDS["standings"]
STANDINGS = tuple(_SENTENCES.values())
"""The sentence that a survey's prompt gives for each code in the column `standing`."""
STANDING_WORDS = tuple(_SENTENCES)
"""The word that a condition uses for each standing."""
OUT_OF_WORK, SHORT, TIGHT, COMFORTABLE, WELL_OFF = range(len(STANDINGS))


def bills(accustomed: Floats, parameters: EconomyParameters) -> Floats:
    """Each household's bills in real cents a month: a bare minimum, and a share of the income that it began with."""
    return 100 * parameters.least_bills + parameters.bills_share * accustomed


def standing_of(income: Floats, accustomed: Floats, unemployed: Flags, parameters: EconomyParameters) -> Ints:
    """Each household's standing, as its place in `STANDINGS`."""
    cover = income / bills(accustomed, parameters)
    return np.where(unemployed, OUT_OF_WORK, SHORT + np.digitize(cover, parameters.standing_thresholds)).astype(np.int8)
