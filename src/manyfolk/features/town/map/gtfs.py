"""Reads the part of a GTFS feed that serves the map."""

import zipfile
from datetime import date, timedelta
from itertools import chain
from pathlib import Path, PureWindowsPath

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.clock import DAY
from manyfolk.core.errors import InputError, Key
from manyfolk.core.reading import check_shape, check_size, reading
from manyfolk.features.town.map.geometry import Projection
from manyfolk.features.town.map.timetable import CHANGE_SECONDS, Timetable, hops_between

_FARTHEST_STOP_METRES = 200
_MOST_CALLS = 10_000_000
_TIMED, _IN_SEAT = 1, 4
"""Values of `transfer_type`."""
_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_AGAIN = "Download the feed again from the operator."


def read_gtfs(
    path: Path, key: Key, projection: Projection, street_nodes: Floats, start: date, days: int
) -> tuple[Timetable, list[str]]:
    """The timetable of the feed's stops that lie near `street_nodes`, and notes for the report."""
    feed = _Feed(path, key)
    every_stop = feed.table("stops", stop_id="id", stop_lon="number?", stop_lat="number?").drop_nulls()
    every_stop = every_stop.filter(pl.col("stop_lon").abs() <= 180, pl.col("stop_lat").abs() <= 90)
    stops = _stops_on_map(feed, every_stop, projection, street_nodes)
    trips = feed.table("trips", trip_id="id", service_id="id", block_id="id?")
    trips = trips.unique("trip_id", keep="first", maintain_order=True)
    services = trips.select("service_id").unique(maintain_order=True).with_row_index("service")
    calls = _with_connections(feed, _calls(feed), trips)
    known = calls.join(every_stop, on="stop_id", how="semi").join(trips, on="trip_id", how="semi")
    dangling = len(calls) - len(known)
    calls = calls.join(stops, on="stop_id", maintain_order="left")
    calls = calls.join(trips.join(services, on="service_id"), on="trip_id", maintain_order="left")
    calls = _repeated(feed, calls)
    used, numbers = np.unique(calls["stop"], return_inverse=True)
    points = stops.select("x", "y").to_numpy()[used]
    hops = hops_between(calls.with_columns(stop=numbers), points)
    if not len(hops):
        raise feed.error("has no trip that calls at two stops on the map. Use the feed of an operator that serves it.")
    timetable = Timetable(points, hops, *_calendar(feed, services, start))
    runs = [len(np.unique(timetable.hops_on(day, (start.weekday() + day) % 7)["run"])) for day in range(max(days, 1))]
    if not any(runs):
        raise feed.error(_no_service(timetable, start, len(runs)))
    notes = [f"{path.name} gives {len(points):,} stops on the map, and up to {max(runs):,} bus runs a day."]
    if dangling:
        notes.append(
            f"{dangling:,} rows of stop_times.txt name an unknown trip or an unplaced stop, and were left out."
        )
    undated = calls.filter(~pl.col("service").is_in(timetable.dated_services))["trip_id"].n_unique()
    if undated:
        notes.append(f"{undated:,} trips never run, since no calendar gives their service_id a day.")
    idle = [start + timedelta(day) for day, count in enumerate(runs) if not count]
    if idle:
        notes.append(f"No bus runs on {len(idle)} of the {len(runs)} days, the first of them {idle[0]}.")
    return timetable, notes


def _time(text: pl.Expr) -> pl.Expr:
    parts = text.str.extract_groups(r"^(\d{1,3}):([0-5]\d)(?::([0-5]\d))?$").struct
    return parts[0].cast(int) * 3600 + parts[1].cast(int) * 60 + parts[2].cast(int).fill_null(0)


# How each type of cell is read, and what to call it when it cannot be.
_TYPES = {
    "id": (lambda text: text, "an id"),
    "number": (lambda text: text.cast(pl.Float64, strict=False).fill_nan(None), "a number such as 51.58"),
    "whole": (lambda text: text.str.strip_suffix(".0").cast(pl.Int64, strict=False), "a whole number"),
    "time": (_time, "a time such as 08:05:00"),
    "date": (lambda text: text.str.strip_suffix(".0").str.to_date("%Y%m%d", strict=False), "a date such as 20240131"),
}


class _Feed:
    """The files of a GTFS feed, in a zip file or a folder."""

    def __init__(self, path: Path, key: Key) -> None:
        self._path, self._key = path, key

    def error(self, fault: str) -> InputError:
        return InputError(f"{self._path.name} {fault}", self._key)

    def table(self, name: str, *, needed: bool = True, **columns: str) -> pl.DataFrame:
        """Reads these columns of a file, each as a type in `_TYPES`. A type ending in `?` may be blank or absent."""
        cells = self._cells(f"{name}.txt")
        if cells is None and needed:
            raise self.error(f"has no {name}.txt, or an empty one, so it is not a whole GTFS feed. {_AGAIN}")
        if cells is None:
            cells = pl.DataFrame(schema=dict.fromkeys(columns, pl.String))
        # The file's own names are in lower case, so none can be this one.
        cells = cells.with_row_index("Line", 2).filter(pl.any_horizontal(pl.exclude("Line").str.strip_chars() != ""))
        table = {}
        for column, kind in columns.items():
            optional = kind.endswith("?")
            read, expected = _TYPES[kind.rstrip("?")]
            if column not in cells.columns and not optional:
                raise self.error(
                    f"lacks the column {column} in {name}.txt. Its first line must name it, between commas."
                )
            blank = pl.Series([None] * len(cells), dtype=pl.String)
            text = cells.get_column(column, default=blank).str.strip_chars().replace("", None)
            table[column] = text.to_frame("text").select(read(pl.col("text"))).to_series()
            wrong = table[column].is_null() & (text.is_not_null() | (not optional))
            if wrong.any():
                row = wrong.arg_true()[0]
                where = f"as {column} on line {cells['Line'][row]} of {name}.txt"
                raise self.error(f"has {text[row] or ''!r} {where}. Make it {expected}.")
        return pl.DataFrame(table)

    def _cells(self, file: str) -> pl.DataFrame | None:
        try:
            content = self._content(file)
            if not content.strip():
                return None
            cells = pl.read_csv(content, infer_schema=False, encoding="utf8-lossy", truncate_ragged_lines=True)
            return cells.rename(lambda name: name.strip().lower())
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise self.error(f"is not a zip file, or is damaged or cut short. {_AGAIN}") from error
        except pl.exceptions.PolarsError as error:
            raise self.error(f"has a {file} that is not valid CSV: look for an unclosed quotation mark.") from error

    def _content(self, file: str) -> bytes:
        """A file's bytes, from the top of the feed or else from a folder inside it. A missing file is empty."""
        with reading(self._path, self._key):
            if self._path.is_dir():
                found = next(chain(self._path.glob(file), sorted(self._path.glob(f"*/{file}"))), None)
                if found is None:
                    return b""
                check_size(found)
                content = found.read_bytes()
            else:
                with zipfile.ZipFile(self._path) as archive:
                    members = [name for name in archive.namelist() if PureWindowsPath(name).name.lower() == file]
                    if not members:
                        return b""
                    member = archive.getinfo(min(members, key=len))
                    check_size(self._path, member.file_size)
                    with archive.open(member) as opened:
                        content = opened.read(member.file_size)
            check_shape(content.count(b"\n"), 1 + content.count(b",", 0, content.find(b"\n")))
            return content


def _stops_on_map(feed: _Feed, stops: pl.DataFrame, projection: Projection, street_nodes: Floats) -> pl.DataFrame:
    stops = stops.unique("stop_id", keep="first", maintain_order=True)
    if stops.is_empty():
        raise feed.error(f"has no stop with a stop_lat and a stop_lon, in degrees, in stops.txt. {_AGAIN}")
    points = projection.to_metres(stops.select("stop_lon", "stop_lat").to_numpy())
    distance = KDTree(street_nodes).query(points)[0]
    if distance.min() > _FARTHEST_STOP_METRES:
        raise feed.error(
            f"lies outside the map: its nearest stop is about {distance.min() / 1000:,.1f} km from any street. "
            "Use the feed of an operator that serves this town, or leave the feed out."
        )
    stops = stops.select("stop_id", x=points[:, 0], y=points[:, 1])
    return stops.filter(distance <= _FARTHEST_STOP_METRES).with_row_index("stop")


def _calls(feed: _Feed) -> pl.DataFrame:
    """Every trip's calls at stops, from stop_times.txt, with missing times filled in."""
    calls = feed.table(
        "stop_times",
        trip_id="id",
        stop_id="id?",
        stop_sequence="whole",
        arrival_time="time?",
        departure_time="time?",
        pickup_type="whole?",
        drop_off_type="whole?",
    ).sort("trip_id", "stop_sequence")
    # Some feeds, and any that a spreadsheet has saved, write 24:10 as 00:10.
    times = pl.col("arrival_time", "departure_time")
    latest = pl.max_horizontal(times).cum_max().over("trip_id")
    calls = calls.with_columns(times + DAY * (times < latest - DAY // 2))
    # Only some stops need have times, and a bus never arrives before it left.
    arrives = pl.coalesce("arrival_time", "departure_time").interpolate().over("trip_id").round().cast(int)
    calls = calls.with_columns(arrives=arrives).drop_nulls("arrives")
    calls = calls.with_columns(leaves=pl.max_horizontal("arrives", "departure_time").cum_max().over("trip_id"))
    return calls.select(
        "trip_id",
        "stop_id",
        "leaves",
        arrives=pl.max_horizontal("arrives", pl.col("leaves").shift().over("trip_id")),
        first_leaves=pl.col("leaves").first().over("trip_id"),
        boards=pl.col("pickup_type").ne_missing(1),
        alights=pl.col("drop_off_type").ne_missing(1),
    )


def _with_connections(feed: _Feed, calls: pl.DataFrame, trips: pl.DataFrame) -> pl.DataFrame:
    """Marks the calls at which a bus goes on as its block's next trip, or transfers.txt holds a connection."""
    ends = calls.group_by("trip_id").agg(pl.col("leaves").first(), pl.col("arrives").last()).join(trips, on="trip_id")
    layover = pl.col("leaves").shift(-1).over("block_id", "service_id", order_by="leaves") - pl.col("arrives")
    through = ends.drop_nulls("block_id").filter(layover.is_between(0, CHANGE_SECONDS))["trip_id"]
    transfers = feed.table("transfers", needed=False, from_stop_id="id?", from_trip_id="id?", transfer_type="whole?")
    seated = transfers.filter(transfer_type=_IN_SEAT)["from_trip_id"]
    timed = (
        transfers.filter(transfer_type=_TIMED)
        .select(pl.concat_str("from_stop_id", pl.col("from_trip_id").fill_null(""), separator="\n"))
        .to_series()
        .implode()
    )
    is_last = pl.col("trip_id").ne_missing(pl.col("trip_id").shift(-1))
    goes_on = is_last & pl.col("trip_id").is_in(pl.concat([through, seated]).implode())
    at_stop = pl.col("stop_id") + "\n"
    held = at_stop.is_in(timed) | (at_stop + pl.col("trip_id")).is_in(timed)
    return calls.with_columns(connects=(goes_on | held).fill_null(False))


def _repeated(feed: _Feed, calls: pl.DataFrame) -> pl.DataFrame:
    """Numbers the runs: one for a plain trip, and many for a trip that frequencies.txt repeats."""
    repeats = feed.table(
        "frequencies", needed=False, trip_id="id", start_time="time", end_time="time", headway_secs="whole"
    )
    if (repeats["headway_secs"] <= 0).any():
        raise feed.error("has a headway_secs of 0 or less in frequencies.txt. Give the seconds between two buses.")
    repeats = repeats.join(calls.group_by("trip_id").len("calls"), on="trip_id", maintain_order="left")
    backwards = repeats.filter(pl.col("end_time") < pl.col("start_time"))["trip_id"]
    if len(backwards):
        raise feed.error(
            f"has an end_time before its start_time for the trip {backwards[0]!r} in frequencies.txt. "
            "Write times after midnight as 24:30:00 and so on."
        )
    repeats = repeats.filter(pl.col("start_time") < pl.col("end_time"))
    runs = (repeats["end_time"] - repeats["start_time"]) / repeats["headway_secs"]
    if (runs * repeats["calls"]).sum() > _MOST_CALLS:
        raise feed.error(
            f"repeats its trips to over {_MOST_CALLS:,} calls on the map. "
            "Check that frequencies.txt gives headway_secs in seconds."
        )
    starts = repeats.select("trip_id", begins=pl.int_ranges("start_time", "end_time", "headway_secs")).explode("begins")
    calls = (
        calls.with_row_index("call").join(starts.unique(), on="trip_id", how="left").sort("trip_id", "begins", "call")
    )
    shift = (pl.col("begins") - pl.col("first_leaves")).fill_null(0)
    return calls.with_columns(pl.col("arrives", "leaves") + shift, run=pl.struct("trip_id", "begins").rle_id())


def _calendar(feed: _Feed, services: pl.DataFrame, start: date) -> tuple[Flags, Ints, Ints]:
    """The days on which each service runs, as the `weekdays`, `spans` and `exceptions` of a `Timetable`."""
    flags = dict.fromkeys(_WEEK, "whole")
    weekly = feed.table("calendar", needed=False, service_id="id", start_date="date", end_date="date", **flags)
    dated = feed.table("calendar_dates", needed=False, service_id="id", date="date", exception_type="whole")
    if weekly.is_empty() and dated.is_empty():
        raise feed.error(f"has neither calendar.txt nor calendar_dates.txt, so its buses have no dates. {_AGAIN}")
    weekly = services.join(
        weekly.unique("service_id", keep="first"), on="service_id", how="left", maintain_order="left"
    )
    day = (pl.col(pl.Date) - start).dt.total_days().fill_null(0)
    dated = dated.join(services, on="service_id", maintain_order="left")
    exceptions = dated.select(day, pl.col("service").cast(int), (pl.col("exception_type") == 1).cast(int))
    return weekly.select(_WEEK).fill_null(0).to_numpy() == 1, weekly.select(day).to_numpy(), exceptions.to_numpy()


def _no_service(timetable: Timetable, start: date, days: int) -> str:
    """The error's text for a feed that has no bus on any day of the run."""
    served = np.unique(timetable.hops["service"])
    added = timetable.exceptions[np.isin(timetable.exceptions[:, 1], served) & (timetable.exceptions[:, 2] == 1), 0]
    known = [*timetable.spans[served][timetable.weekdays[served].any(axis=1)].ravel(), *added]
    if not known:
        return f"gives no dates for the trips on this map: their service_id is in no calendar. {_AGAIN}"
    first, last = (start + timedelta(int(day)) for day in (min(known), max(known)))
    when = f"on {start:%A} {start}" if days == 1 else f"from {start} to {start + timedelta(days - 1)}"
    return f"has no bus {when}. It covers {first} to {last}: set `start` to a day of service in that time."
