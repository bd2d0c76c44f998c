"""A study is the same in any script, and on any machine's clock."""

import time
import unicodedata
from datetime import date, datetime

import numpy as np
import pytest
from toy import one
from toy_map import calls, feed, high_street

from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import DAWN, DAY, HOUR, moment, moments

OPTIONS = ["非常同意", "非常不同意", "أوافق", "Скорей да"]


def test_a_poll_in_other_scripts_reaches_its_report(run, server, tmp_path):
    shares = dict(zip(OPTIONS, (0.4, 0.3, 0.2, 0.1), strict=True))

    def by_number(prompt, options):
        """No first token tells these options apart, so the prompt ends with them numbered."""
        return [shares[option] for option in sorted(options, key=prompt.rindex)]

    server.probabilities = by_number
    rows = [f"{'男女'[n % 2]};{OPTIONS[n % 4].upper()}" for n in range(8)]
    # As a Mac may save it, with each accent apart from its letter.
    (file := tmp_path / "люди.csv").write_text(unicodedata.normalize("NFD", "\n".join(["性别;ответ", *rows])), "utf-8")
    finished = run(
        people={"from": file, "describe": ["性别"]},
        questions={"工资": {"text": "هل توافق؟", "options": OPTIONS}},
        humans={"from": file, "answers": {"工资": "Ответ"}},
        groups=["性别"],
    )
    estimates, report = finished.table("estimates"), (tmp_path / "run-0" / "report.html").read_text("utf-8")
    for place, option in enumerate(OPTIONS):
        assert one(estimates, method="raw", option=option)["estimate"] == pytest.approx(shares[option], abs=0.01)
        assert one(estimates, method="human", option=option, subgroup="性别=女")["estimate"] == place % 2 / 2
    assert "هل توافق؟" in report and any(option in report for option in OPTIONS)


@pytest.fixture
def in_new_york(monkeypatch):
    monkeypatch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize("eve", [date(2024, 3, 9), date(2024, 11, 2)])
def test_a_day_on_which_the_clocks_change_is_like_any_other(in_new_york, tmp_path, eve):
    night = datetime(eve.year, eve.month, eve.day + 1, 2, 30)
    assert moment(eve, DAY + 9000) == moments(eve, np.array([DAY + 9000]))[0] == night
    assert Calendar(eve, DAWN + 2 * DAY).periods == 2

    dates = ["service_id,date,exception_type", f"weekdays,{night:%Y%m%d},1"]
    buses = feed(tmp_path, calendar=None, calendar_dates=dates, stop_times=calls("first,W,1,08:00", "first,M,2,25:10"))
    timetable = high_street().load(tmp_path, buses, start=eve, days=2).timetable
    assert not len(timetable.hops_on(0, 5))
    assert timetable.hops_on(1, 6)[["leaves", "arrives"]].tolist() == [(8 * HOUR, 25 * HOUR + 600)]
