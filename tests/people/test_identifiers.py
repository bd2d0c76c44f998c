"""Columns that identify people stay out of whatever is written. Everyone here is made up."""

import json

import polars as pl
import pytest
from toy import WAGE
from typer.testing import CliRunner

from manyfolk import Study
from manyfolk.cli import app
from manyfolk.engine.planning.used_columns import used_columns
from manyfolk.people.identifiers import without_identifiers
from manyfolk.people.population import Population
from manyfolk.study.study import CheckedStudy

SIZE = 40
GIVEN = ["Maria", "Zorv", "John", "Quillon", "Priya"]


def each(make):
    return [make(number) for number in range(SIZE)]


def cycled(*values):
    return each(lambda number: values[number % len(values)])


def letters(number):
    return "".join("bcdfghjklm"[int(digit)] for digit in f"{number:02}")


def cleaned(name, values):
    table = pl.DataFrame({"person": range(SIZE), "weight": 1.0, "age": range(20, 20 + SIZE), name: values})
    return without_identifiers(Population(table, ("age",), table, "people"), ())


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("RecipientFirstName", cycled("Zorv", "Quillon")),
        ("Name", each(lambda n: f"Zorv {letters(n)}")),
        ("What is your name?", each(lambda n: f"Zorv {letters(n)}")),
        ("Name (optional)", each(lambda n: f"Zorv {letters(n).title()}")),
        ("resp_name", each(lambda n: f"Zorv {letters(n).title()}")),
        ("Respondent", each(lambda n: f"Ta{letters(n)}, Zorv")),
        ("mob", each(lambda n: 447700900100 + n)),
        ("host", each(lambda n: f"cpe-192-0-2-{n}.res.example.com")),
        ("upload", each(lambda n: rf"C:\Users\{letters(n)}\photo.jpg")),
        ("name_last", cycled("Zorv", "Quillon")),
        ("Name of respondent", each(lambda n: f"Zorv {letters(n)}")),
        ("last", each(lambda n: f"Ta{letters(n)}")),
        ("E-Mail", each(lambda n: f"p{n} at example dot org")),
        ("mother's name", each(lambda n: f"Zorv {letters(n)}")),
        ("V3", each(lambda n: f"Ta{letters(n)}, {GIVEN[n % 5]}")),
        ("Q7", each(lambda n: f"p{n}@example.org" if n % 9 == 0 else None)),
        ("email", each(lambda n: f"{n:032x}")),
        ("V6", each(lambda n: f"192.0.2.{n}")),
        ("origin", each(lambda n: f"2001:db8::{n:x}")),
        ("LocationLatitude", cycled(41.5)),
        ("lng", each(lambda n: -71.3128 + n / 1000)),
        ("long", each(lambda n: -71.3128 + n / 1000)),
        ("place", each(lambda n: f"41.49{n:02}, -71.3128")),
        ("mobile", each(lambda n: 2025550100.0 + n)),
        ("Q8", each(lambda n: f"(202) 555-01{n:02}")),
        ("Q8", each(lambda n: f"+44 20 7946 09{n:02}")),
        ("Q9", each(lambda n: f"{n + 1} Larch Hollow Drive, Apt 2")),
        ("Q9", each(lambda n: f"Lindenstraße {n + 1}")),
        ("address", each(lambda n: f"flat {n}, larch house")),
        ("PROLIFIC_PID", each(str)),
        ("Participant id", each(lambda n: f"5f{n:022x}")),
        ("code", each(lambda n: f"A2XK{n:02}QPLMZ7TR")),
        ("Date of birth", each(lambda n: f"{1950 + n}-03-14")),
        ("postcode", each(lambda n: f"ZZ{n} 9ZZ")),
        ("student_id", each(lambda n: 880000 + n)),
        ("others", each(lambda n: [f"p{n}@example.org"])),
    ],
)
def test_a_column_that_identifies_people_is_left_out_and_named(name, values):
    people = cleaned(name, values)
    assert people.table.columns == people.reference.columns == ["person", "weight", "age"]
    assert repr(name) in people.notes[0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("email", cycled("Daily", "Weekly", "Never")),
        ("email_opt_in", cycled(True, False)),
        ("Phone", cycled("iPhone", "Android")),
        ("phone_minutes", each(lambda n: 10 * n)),
        ("cell_weight", each(lambda n: 0.51234567 + n)),
        ("mobile_home", cycled("Yes", "No")),
        ("state_name", cycled("Virginia", "Georgia", "Maryland")),
        ("candidate_last_name", cycled("Zorv", "Quillon")),
        ("vote", cycled("John Zorv", "Maria Quillon", "Nobody")),
        ("city", each(lambda n: f"New {letters(n).title()}ton")),
        ("How long is your commute?", each(lambda n: 0.25 + n)),
        ("commute", cycled("10 minute drive", "20 Minute Drive")),
        ("Should Congress address the debt?", cycled("Agree", "Disagree")),
        ("birth_year", each(lambda n: 1950 + n)),
        ("StartDate", each(lambda n: f"2025-03-02 10:{n:02}:00")),
        ("finished_at", each(lambda n: 1740909600 + n)),
        ("ResponseId", each(lambda n: f"R_1hK{n:02}xPq7LmZ0aB")),
        ("county_name", each(lambda n: f"Ta{letters(n)} County")),
        ("cell_id", each(lambda n: 36061000100 + n)),
        ("lat_ms", each(lambda n: 312.55 + n)),
        ("zip", each(lambda n: f"028{n:02}")),
        ("income", cycled("$100 000 - 150 000", "+100 000", "25000-49999")),
        ("Browser version", each(lambda n: f"120.0.0.{n}")),
        ("comment", each(lambda n: f"I told John about it {n} times, and he agreed")),
    ],
)
def test_an_innocent_column_stays_as_it_is(name, values):
    people = cleaned(name, values)
    assert people.table[name].to_list() == values and not people.notes


def test_a_comment_keeps_all_but_its_contact_details():
    comments = ["Write to zorv@example.org or 202-555-0143, please.", *each(lambda n: f"Fine, {n} times")[1:]]
    people = cleaned("comment", comments)
    assert people.table["comment"].to_list() == ["Write to [removed] or [removed], please.", *comments[1:]]
    assert "'comment'" in people.notes[0]


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ({"groups": ["Latitude"]}, "Latitude"),
        ({"people": {"where": "email like '%.org'"}}, "email"),
        ({"people": {"columns": {"pid": "PROLIFIC_PID"}}}, "pid"),
        ({"timeline": [{"tell": "Hello.", "who": "\"Last name\" < 'M'"}]}, "Last name"),
        ({"measures": {"north": {"sql": "select avg(p.lat) from people p"}}}, "lat"),
        ({"worlds": {"social": {"edges": "ties.csv", "id": "email"}}}, "email"),
        ({"worlds": ["town"]}, "household"),
    ],
)
def test_the_columns_that_a_study_uses_are_known(keys, name):
    assert name in used_columns(CheckedStudy.load({"questions": {"wage": WAGE}} | keys).settings)


def test_a_word_in_a_question_or_in_quotes_uses_no_column():
    asked = {"email": {"text": "Do you read your email?", "options": ["Yes", "No"]}}
    study = CheckedStudy.load({"questions": asked, "people": {"where": "contact = 'email'"}}).settings
    assert used_columns(study) == {"contact"}


@pytest.fixture
def panel(tmp_path):
    columns = {"gender": cycled("Female", "Male"), "RecipientEmail": each(lambda n: f"p{n}@example.org")}
    columns |= {"IPAddress": each(lambda n: f"192.0.2.{n}"), "pets": cycled(0, 1, 2)}
    pl.DataFrame(columns).write_csv(tmp_path / "panel.csv")
    return str(tmp_path / "panel.csv")


@pytest.mark.parametrize("size", [None, 3, 500])
def test_a_run_holds_only_the_identifiers_that_it_uses(run, panel, size):
    done = run(people={"from": panel, "size": size, "where": "ipaddress <> '192.0.2.0'"}, groups=[])
    assert done.table("people").columns == ["person", "weight", "gender", "IPAddress", "pets"]
    assert "RecipientEmail" in done.report.read_text("utf-8")


def test_a_world_of_the_users_own_still_reads_every_column(panel, tmp_path):
    class Reader:
        def start(self, life):
            self.first = life.people["RecipientEmail"][0]

        def act(self, *given): ...

        def settle(self, *given): ...

    study = {"model": "none", "people": {"from": panel}, "timeline": [{"live": "1 hour"}]}
    done = Study(study, worlds=[world := Reader()]).run(tmp_path / "run", progress=False)
    assert world.first == "p0@example.org" and "RecipientEmail" not in done.table("people").columns


@pytest.mark.parametrize(("name", "read"), [("pool.parquet", pl.read_parquet), ("people.csv", pl.read_csv)])
def test_saved_people_hold_no_identifiers(panel, tmp_path, name, read):
    words = ["people", "--set", f"people.from={json.dumps(panel)}", "--out", str(tmp_path / name)]
    assert "'RecipientEmail', 'IPAddress'" in CliRunner().invoke(app, words, catch_exceptions=False).output
    assert read(tmp_path / name).columns == ["weight", "gender", "pets"]
