"""Weekly opening hours, from the simple forms of OpenStreetMap's `opening_hours`."""

import re
from functools import lru_cache

Week = tuple[tuple[int, ...], tuple[int, ...]]

_END_OF_THE_NIGHT = 6 * 60
_DAYS = ["mo", "tu", "we", "th", "fr", "sa", "su"]
_DAY = f"(?:{'|'.join(_DAYS)}|ph)"
_SPAN = r"(\d\d?):([0-5]\d)-(\d\d?):([0-5]\d)"
_RULE = re.compile(rf"(?P<days>{_DAY}(?:[-,]{_DAY})*)?:?(?P<times>off|closed|{_SPAN}(?:,{_SPAN})*)[;,]?")


@lru_cache(maxsize=4096)
def read_hours(text: str) -> Week | None:
    """The minutes at which each day opens and closes, from Monday; None if the text says more than days and times.

    A break in the day is passed over, as are rules for public holidays.
    """
    rest = "".join(text.lower().replace("24/7", "00:00-24:00").split())
    opens, closes, small_hours = [0] * 7, [0] * 7, [0] * 7
    while rest:
        rule = _RULE.match(rest)
        if not rule:
            return None
        spans = [_minutes(*map(int, span)) for span in re.findall(_SPAN, rule["times"])] or [(0, 0)]
        first = min(spans)
        late = first[1] if len(spans) > 1 and first[0] == 0 and first[1] <= _END_OF_THE_NIGHT else 0
        spans = sorted(spans)[bool(late) :]
        for day in _days(rule["days"] or "mo-su"):
            small_hours[day] = late
            opens[day], closes[day] = min(span[0] for span in spans), max(span[1] for span in spans)
        rest = rest[rule.end() :]
    # A span that begins at midnight is the end of the evening before.
    for day, late in enumerate(small_hours):
        if late:
            opens[day - 1] = opens[day - 1] if closes[day - 1] else 1440
            closes[day - 1] = max(closes[day - 1], 1440 + late)
    return (tuple(opens), tuple(closes)) if 0 < max(closes) <= 2880 else None


def _minutes(hour: int, minute: int, end_hour: int, end_minute: int) -> tuple[int, int]:
    start, end = hour * 60 + minute, end_hour * 60 + end_minute
    if end <= start:
        end += 1440
    return start, end


def _days(text: str) -> list[int]:
    ranges = [(_DAYS.index(part[:2]), _DAYS.index(part[-2:])) for part in text.split(",") if "ph" not in part]
    return [(first + step) % 7 for first, last in ranges for step in range((last - first) % 7 + 1)]
