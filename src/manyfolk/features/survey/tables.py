"""The tables that a survey fills."""

import polars as pl

from manyfolk.engine.tables import OF_A_PERSON
from manyfolk.predictors.methods import METHODS
from manyfolk.store.tables import Table, typed

_OUTCOME = typed("measure option arm", "time")
_ANSWERED = typed(whole="person") | typed("measure arm", "time")
_DRAWN = _ANSWERED | typed(whole="replicate")

FACTORS = Table(
    "factors", _OUTCOME | typed("factor level method", real="marginal_mean low high amce amce_low amce_high")
)
FACTOR_PAIRS = Table(
    "factor_pairs",
    _OUTCOME
    | typed("factor level other_factor other_level method")
    | typed(real="marginal_mean low high interaction interaction_low interaction_high"),
)
RANKINGS = Table(
    "rankings",
    _OUTCOME | typed("method goal", "rank", "estimate low high chance_best") | typed(whole="humans_to_field"),
)
CONTRASTS = Table("contrasts", _OUTCOME | typed("reference method", real="estimate low high"))
POWER = Table("power", _OUTCOME | typed("method", real="shrinkage effect") | typed(whole="humans_per_arm"))
CROSSTABS = Table(
    "crosstabs",
    _OUTCOME | typed("subgroup method", real="estimate low high", flag="net") | {"above": pl.List(pl.String)},
)
BASES = Table("bases", typed("measure arm", "time") | typed("subgroup base", "n_human", "people share"))
DESIGNS = Table("designs", typed("measure", "version set") | typed("option"))
CHOICES = Table("choices", _DRAWN | typed(whole="set") | typed("option", "rank"), long=True, bulky=True)
THEMES = Table("themes", typed("measure arm", "time") | typed("source subgroup theme", "count base", "share"))
HUMAN_TEXTS = Table("human_texts", typed("measure arm", "time") | typed("text theme"))
ANSWERS = Table("answers", _DRAWN | typed("answer"), long=True)
DRAWS = Table("draws", _DRAWN | {"draw": pl.Float32()}, long=True, queryable=False, internal=True)
PROBABILITIES = Table(
    "probabilities", _DRAWN | typed("option") | dict.fromkeys(METHODS, pl.Float32()), long=True, bulky=True
)
TEXTS = Table("texts", _ANSWERED | typed("text missing theme persona prompt"))
STATES = Table("states", OF_A_PERSON | typed(whole="time") | typed("state value"), per_replicate=True, internal=True)

TABLES = (
    FACTORS,
    FACTOR_PAIRS,
    RANKINGS,
    CONTRASTS,
    POWER,
    CROSSTABS,
    BASES,
    ANSWERS,
    DRAWS,
    PROBABILITIES,
    DESIGNS,
    CHOICES,
    TEXTS,
    HUMAN_TEXTS,
    THEMES,
    STATES,
)
