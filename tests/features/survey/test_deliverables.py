"""The banner workbook, the respondents' files, the report's order, and themes."""

import openpyxl
import polars as pl
import pyreadstat
import pytest
from toy import WAGE, one, toy_humans

FAIR = {"text": "=How fair?", "type": "scale", "options": ["Unfair", "Poor", "Good", "Fair"], "if": "wage = 'Yes'"}
WHY = {"text": "Why?", "type": "text", "sample": 9}


@pytest.fixture
def done(run, tmp_path):
    humans = {"from": toy_humans(tmp_path / "humans.csv", 400), "answers": {"wage": "q1"}}
    return run(questions={"wage": WAGE, "fair": FAIR, "why": WHY}, humans=humans, groups=["party", "gender"])


def banner_of(run, folder):
    (path,) = run.export(folder, "banner")
    workbook = openpyxl.load_workbook(path)
    header, *rows = list(workbook["Tables"].values)[4:]
    return workbook, [dict(zip(("label", *header[1:]), row, strict=True)) for row in rows]


def test_a_banners_cells_equal_a_count_from_the_tables(done, tmp_path):
    workbook, rows = banner_of(done, tmp_path / "out")
    assert all("Simulated" in sheet["A1"].value for sheet in workbook)
    assert not [cell for sheet in workbook for row in sheet for cell in row if cell.data_type == "f"]
    counted = done.query(
        "select measure, option, avg(coalesce(anchored, raw)) as share, count(coalesce(anchored, raw)) as base "
        "from probabilities join people using (person) where party = 'Democrat' group by all"
    )
    (column,) = [name for name in rows[0] if name.startswith("Democrat")]
    cells = {row["label"]: row[column] for row in rows}
    shares = dict(counted.select("option", "share").rows())
    assert {option: cells[option] for option in shares} == pytest.approx(shares, abs=1e-5)
    assert cells["Top two (Good, Fair)"] == pytest.approx(shares["Good"] + shares["Fair"], abs=1e-5)
    assert cells["Mean"] == pytest.approx(sum(at * shares[own] for at, own in enumerate(FAIR["options"], 1)), abs=1e-4)
    assert cells["Base: simulated people"] == counted.filter(measure="fair")["base"][0]


def test_letters_mark_a_real_gap_and_not_one_that_only_many_simulated_people_make_sure(done, run, tmp_path):
    _, rows = banner_of(done, tmp_path / "out")
    letters = rows[[row["label"] for row in rows].index("Yes") + 1]
    names = {name.partition(" (")[0]: name for name in letters}
    assert names["Republican"][-2] in letters[names["Democrat"]].split()
    assert not letters[names["Republican"]] and not letters[names["Female"]] and not letters[names["Male"]]
    unchecked = run(people={"from": "us-adults", "size": 20_000, "describe": ["party"]})
    assert one(unchecked.table("crosstabs"), subgroup="party=Democrat")["above"] is None


@pytest.mark.parametrize("kind", ["sav", "dta", "csv"])
def test_a_respondent_has_one_row_with_their_answers_as_labels(done, tmp_path, kind):
    path = next(own for own in done.export(tmp_path / "out", kind) if own.stem == "respondents")
    if kind == "csv":
        rows = pl.read_csv(path)
    else:
        rows, about = getattr(pyreadstat, f"read_{kind}")(str(path), output_format="polars")
        assert about.column_names_to_labels["wage"] == WAGE["text"]
        assert about.variable_value_labels["fair"] == dict(enumerate(FAIR["options"], 1))
        rows = rows.with_columns(pl.col("fair").replace_strict(about.variable_value_labels["fair"]))
    assert rows["fair"].to_list() == done.table("answers").filter(measure="fair")["answer"].to_list()
    assert (rows["why"].fill_null("") != "").sum() == WHY["sample"]
    assert kind != "dta" or b"<release>118" in path.read_bytes()[:80]


def test_a_card_has_every_option_then_the_subgroups_then_the_trust_with_the_rest_folded(done):
    page = done.report.read_text()
    card = page[page.index('id="question-2-1"') :]
    marks = ['class="bars"', ">Unfair<", ">Fair<", "Base: those with wage", ">Democrat<", 'class="trust"', "<details"]
    assert [card.index(mark) for mark in marks] == sorted(card.index(mark) for mark in marks)
    assert card.index("<details") < card.index("Claim allowed")
    assert page.index('href="#question-2-1"') < page.index('id="question-1-1"')
    assert 'class="bars"' in done._repr_html_()


def by_keyword(prompt, options):
    said = prompt.rpartition("The answer is")[2]
    theme = "Prices" if "dear" in said else "Jobs" if "hiring" in said else "Something else"
    return [0.9 if option == theme else 0.01 for option in options]


def test_humans_open_answers_are_coded_counted_and_quoted_without_their_contacts(run, server):
    server.probabilities = by_keyword
    said = ["Food is dear, write to me at ann@example.org"] * 3 + ["Nobody is hiring", "Hm", None]
    humans = pl.DataFrame({"party": ["Democrat"] * 2 + ["Republican"] * 4, "why": said, "w": 1.0})
    done = run(questions={"why": WHY | {"themes": ["Prices", "Jobs"]}}, humans={"from": humans, "weight": "w"})
    themes = done.table("themes").filter(source="human")
    assert dict(themes.filter(subgroup="all").select("theme", "count").rows()) == {
        "Prices": 3,
        "Jobs": 1,
        "Something else": 1,
    }
    assert themes.filter(subgroup="party=Republican", theme="Prices").select("count", "base").row(0) == (1, 3)
    assert done.table("texts")["theme"].to_list() == ["Something else"] * WHY["sample"]
    page = done.report.read_text()
    assert "model-labelled" in page and "Nobody is hiring" in page
    assert not any(b"ann@example" in file.read_bytes() for file in done.report.parent.glob("*.*"))
    assert not done.table("prompts")["prompt"].str.contains("ann@").any()
