"""The tables that every run has, whichever features it uses."""

import polars as pl

from manyfolk.store.tables import MOMENT, Table, typed

IN_A_REPLICATE = typed("arm", "replicate")
OF_A_PERSON = IN_A_REPLICATE | typed(whole="person")
AT_A_MOMENT = {"time": MOMENT}
_ESTIMATED = (
    typed("measure option arm", "time")
    | typed("subgroup method", real="estimate low high")
    | typed(whole="n_human", flag="extrapolated")
)

PEOPLE = Table("people", {})
ESTIMATES = Table("estimates", _ESTIMATED, in_memory=True, queryable=False)
EFFECTS = Table("effects", _ESTIMATED, in_memory=True, queryable=False)
MODELS = Table("models", typed("model") | _ESTIMATED, queryable=False)
VALIDITY = Table(
    "validity",
    typed("measure method", real="mean_error variance_ratio")
    | typed("claim reason needs", flag="answers_question")
    | typed("arm", "time n_anchoring n_scoring humans_needed", "subgroup_error variance_low variance_high gain")
    | typed(real="order_sensitivity wording_sensitivity humans_worth")
    | typed(real="model_weight response_weight response_low response_high correlation_gap")
    | typed("pilot", real="novelty"),
    in_memory=True,
    queryable=False,
)
SERIES = Table(
    "series",
    typed("measure option arm", "replicate time") | typed("method", real="value"),
    in_memory=True,
    queryable=False,
)
CHECKS = Table(
    "checks",
    typed("arm test subject", real="value against", flag="passed") | typed("detail"),
    in_memory=True,
    queryable=False,
)

DAYS = Table("days", OF_A_PERSON | typed("method", "day", "hours"))
MONTHS = Table("months", OF_A_PERSON | typed("method", "month", "hours"), bulky=True)
PERIODS = {table.name: table for table in (DAYS, MONTHS)}
"""A run with worlds fills one of these, which gets a further column for each measure."""
INTERACTIONS = Table("interactions", IN_A_REPLICATE | typed("kind", "count"), simulated=True)
TREATMENTS = Table("treatments", IN_A_REPLICATE | typed(whole="step people", real="share"), per_replicate=True)
MEMORIES = Table(
    "memories",
    OF_A_PERSON | AT_A_MOMENT | typed("kind text", real="importance"),
    per_replicate=True,
    long=True,
    bulky=True,
)
MINDS = Table("minds", OF_A_PERSON | AT_A_MOMENT, per_replicate=True, queryable=False, internal=True)

PROMPTS = Table(
    "prompts",
    typed("question persona prompt")
    | {"options": pl.List(pl.String), "probabilities": pl.List(pl.Float64)}
    | typed("missing"),
    queryable=False,
    bulky=True,
)
REPLIES = Table("replies", typed("key reply"), queryable=False)
AUDITS = Table("audits", typed("measure arm", "time prompts unanswered audited", "total_variation"), queryable=False)
MARGINS = Table("margins", typed("attribute level", real="target achieved"))
USAGE = Table(
    "usage", typed(whole="model_prompts tokens cache_hits", real="model_seconds dollars seconds"), queryable=False
)

RESULT_TABLES = (PEOPLE, ESTIMATES, EFFECTS, VALIDITY, SERIES, CHECKS, MODELS)
OTHER_TABLES = (DAYS, MONTHS, INTERACTIONS, TREATMENTS, MEMORIES, MINDS, PROMPTS, REPLIES, AUDITS, MARGINS, USAGE)
