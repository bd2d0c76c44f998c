import polars as pl
import pytest

from manyfolk.display.dots import dots
from manyfolk.display.lines import line
from manyfolk.display.words import quote


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("同" * 100, "<br>".join(["同" * 32] * 3) + "…"),
        ('<a href="x">No</a>\n& yes', '&lt;a href="x"&gt;No&lt;/a&gt; &amp; yes'),
    ],
)
def test_a_charts_label_stays_text_in_any_script(label, shown):
    row = {"heading": "", "row": label, "panel": "", "method": "raw", "extrapolated": False}
    rows = pl.DataFrame([row | {"estimate": 0.5, "low": 0.4, "high": 0.6}])
    assert dots(rows, shares=True)["layout"]["yaxis"]["ticktext"] == [shown]


def test_a_lines_name_has_only_entities_that_plotly_knows():
    assert line('"<b>"', [], [])["name"] == '"&lt;b&gt;"'


def test_only_right_to_left_text_is_isolated():
    arabic = "أوافق"
    assert (quote(arabic), quote("同意")) == (f"“\u2068{arabic}\u2069”", "“同意”")
