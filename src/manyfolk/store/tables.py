"""The tables of a run, and a writer that keeps only the results in memory."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq

from manyfolk.core.arrays import slices


def _columns(text: str = "", whole: str = "", real: str = "", flag: str = "") -> dict[str, pl.DataType]:
    kinds = ((text, pl.String()), (whole, pl.Int64()), (real, pl.Float64()), (flag, pl.Boolean()))
    return {name: kind for names, kind in kinds for name in names.split()}


_ESTIMATES = (
    _columns("measure option arm", "time")
    | _columns("subgroup method", real="estimate low high")
    | _columns(whole="n_human", flag="extrapolated")
)
_PERSON = _columns(whole="person") | _columns("measure arm", "time")
_LIFE = _columns("arm", "replicate person")
_MOMENT = pl.Datetime("us")
SCHEMAS: dict[str, dict[str, pl.DataType]] = {
    "estimates": _ESTIMATES,
    "effects": _ESTIMATES,
    "validity": _columns("measure method", real="mean_error variance_ratio")
    | _columns("claim reason needs", flag="answers_question")
    | _columns("arm", "time n_anchoring n_scoring humans_needed", "subgroup_error variance_low variance_high gain")
    | _columns(real="order_sensitivity wording_sensitivity humans_worth")
    | _columns(real="model_weight response_weight response_low response_high correlation_gap")
    | _columns("pilot"),
    "factors": _columns("measure option arm", "time")
    | _columns("factor level method", real="marginal_mean low high amce amce_low amce_high"),
    "power": _columns("measure option arm", "time")
    | _columns("method", real="shrinkage effect")
    | _columns(whole="humans_per_arm"),
    "answers": _PERSON | _columns(whole="replicate") | _columns("answer"),
    "draws": _PERSON | _columns(whole="replicate") | {"draw": pl.Float32()},
    "probabilities": _PERSON
    | _columns(whole="replicate")
    | _columns("option")
    | dict.fromkeys(("raw", "corrected", "anchored", "baseline"), pl.Float32()),
    "texts": _PERSON | _columns("text missing persona prompt"),
    "prompts": _columns("question persona prompt")
    | {"options": pl.List(pl.String), "probabilities": pl.List(pl.Float64)}
    | _columns("missing"),
    "replies": _columns("key reply"),
    "audits": _columns("measure arm", "time prompts unanswered audited", "total_variation"),
    "regions": _columns("region option arm method", real="share low high win_probability")
    | _columns(whole="seats", real="tipping_probability"),
    "winners": _columns("option arm method", real="share win_probability")
    | _columns(whole="seats seats_low seats_high"),
    "seats": _columns("option arm method", "seats", "probability"),
    "scores": _columns("method", "regions called", "share_error coverage")
    | _columns(whole="battlegrounds battlegrounds_called", real="battleground_error")
    | _columns(real="error_saved saved_low saved_high remembered"),
    "days": _LIFE | _columns("method", "day", "hours"),
    "months": _LIFE | _columns("method", "month", "hours"),
    "interactions": _columns("arm", "replicate") | _columns("kind", "count"),
    "treatments": _columns("arm", "replicate step people", "share"),
    "checks": _columns("arm test subject", real="value against", flag="passed") | _columns("detail"),
    "ties": _columns(whole="source target") | _columns("kind", real="strength"),
    "messages": _columns("arm", "replicate")
    | {"time": _MOMENT}
    | _columns("kind", "sender recipient words", flag="delivered"),
    "words": _columns("arm", "replicate words") | _columns("text topic", real="stance arousal", flag="flagged"),
    "moderation": _LIFE | {"time": _MOMENT} | _columns("action", "other"),
    "series": _columns("measure option arm", "replicate time") | _columns("method", real="value"),
    "ledger": _columns("arm", "replicate") | {"time": _MOMENT} | _columns("payer payee kind", "cents"),
    "trips": _LIFE
    | {"depart": _MOMENT, "arrive": _MOMENT}
    | _columns("mode purpose", real="metres")
    | _columns(whole="origin destination cents", real="co2_grams")
    | _columns("failure"),
    "episodes": _LIFE | {"start": _MOMENT} | _columns("activity", "place"),
    "memories": _LIFE | {"time": _MOMENT} | _columns("kind text", real="importance"),
    "minds": _LIFE | {"time": _MOMENT},
    "jams": _columns("arm", "replicate") | {"time": _MOMENT} | _columns(real="x y to_x to_y delay_seconds"),
    "plans": _LIFE | {"time": _MOMENT} | _columns("start text activity place missing"),
    "states": _LIFE | _columns(whole="time") | _columns("state value"),
    "residents": _columns(whole="person household home job school", flag="has_car spotlight"),
    "places": _columns(whole="place") | _columns("kind name street tag", real="size x y longitude latitude"),
    "shapes": _columns("kind name", "rank") | dict.fromkeys(("x", "y"), pl.List(pl.Float32)),
    "margins": _columns("attribute level", real="target achieved"),
    "usage": _columns(whole="model_prompts tokens cache_hits", real="model_seconds dollars seconds"),
}
TABLES = ("people", *SCHEMAS)
INTERNAL = ("minds", "jams", "shapes", "states", "draws")
"""Kept for manyfolk's own pages and traces. They are no part of the stable surface."""
RESULTS = ("estimates", "effects", "validity", "series", "checks")
"""These are small, and later results build on them."""
_ROW_GROUP = 1 << 20
_LONG = ("answers", "draws", "probabilities", "messages", "episodes", "trips", "memories", "ties", "residents")


def conformed(name: str, frame: pl.DataFrame, measures: Sequence[str] = ()) -> pl.DataFrame:
    """With just the table's columns, in its types."""
    if not (schema := SCHEMAS.get(name, {}) | dict.fromkeys(measures, pl.Float32())):
        return frame
    absent = {column: None for column in schema if column not in frame.columns}
    return frame.with_columns(**absent).select(list(schema)).cast(pl.Schema(schema)).fill_nan(None)


def _quick_encodings(schema: pl.Schema) -> dict[str, Any]:
    """Trying a dictionary on people's numbers and probabilities would double the time that it takes to write them."""
    counted = [name for name, kind in schema.items() if kind in (pl.Int64, _MOMENT)]
    return {
        "use_dictionary": [name for name, kind in schema.items() if kind == pl.String],
        "column_encoding": dict.fromkeys(counted, "DELTA_BINARY_PACKED"),
    }


class TableWriter:
    """Tables grow under other names, and take their own only when all are whole."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._results = {name: [pl.DataFrame(schema=SCHEMAS[name])] for name in RESULTS}

    def add(self, name: str, frame: pl.DataFrame, measures: Sequence[str] = ()) -> None:
        """`measures` are further columns of numbers, which differ from study to study."""
        for rows in slices(frame.height, _ROW_GROUP):
            part = conformed(name, frame[rows], measures)
            if name in RESULTS:
                self._results[name].append(part)
            else:
                self._write(name, part)

    def add_rows(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        self.add(name, pl.DataFrame(rows, SCHEMAS[name]))

    def so_far(self, result: str) -> pl.DataFrame:
        self._results[result] = [pl.concat(self._results[result], rechunk=True)]
        return self._results[result][0]

    def seal(self, name: str) -> Path:
        """A file that can be read before the run ends. The table takes no more rows."""
        if name not in self._writers:
            self._write(name, pl.DataFrame(schema=SCHEMAS[name]))
        self._writers[name].close()
        return self._growing(name)

    def finish(self) -> None:
        for name in RESULTS:
            self._write(name, self.so_far(name))
        for name in TABLES:
            self.seal(name).replace(self._folder / f"{name}.parquet")

    def discard(self) -> None:
        for name, writer in self._writers.items():
            with suppress(OSError):
                writer.close()
            self._growing(name).unlink(missing_ok=True)
        self._writers.clear()
        self._results = {name: [pl.DataFrame(schema=SCHEMAS[name])] for name in RESULTS}

    def _write(self, name: str, frame: pl.DataFrame) -> None:
        table = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        if name not in self._writers:
            encodings = _quick_encodings(frame.schema) if name in _LONG else {}
            self._writers[name] = pq.ParquetWriter(self._growing(name), table.schema, compression="zstd", **encodings)
        self._writers[name].write_table(table)

    def _growing(self, name: str) -> Path:
        return self._folder / f".{name}.partial"
