"""How each household's income compares with its bills."""

import numpy as np

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.features.economy.words import WORDS

_SENTENCES: dict[str, str] = WORDS["standings"]
STANDINGS = tuple(_SENTENCES.values())
"""The sentence that a survey's prompt gives for each code in the column `standing`."""
STANDING_WORDS = tuple(_SENTENCES)
"""The word that a condition uses for each standing."""
OUT_OF_WORK, SHORT, TIGHT, COMFORTABLE, WELL_OFF = range(len(STANDINGS))
_BARE_BILLS, _COMMITTED = 90_000, 0.5
_COVER = (1.0, 1.3, 1.7)
"""The ratios of income to bills at which the last three standings begin."""


def bills(accustomed: Floats) -> Floats:
    """Each household's bills in real cents a month: a bare minimum, and a share of the income that it began with."""
    return _BARE_BILLS + _COMMITTED * accustomed


def standing_of(income: Floats, accustomed: Floats, unemployed: Flags) -> Ints:
    return np.where(unemployed, OUT_OF_WORK, SHORT + np.digitize(income / bills(accustomed), _COVER)).astype(np.int8)
