"""Saves made-up files as people save them, and compares what each reader makes of them with the clean file's result.

    python benchmarks/reliability/files.py

A form is `clean` if it gives that result, and `refused` if it gets a message with the file's name and the form's own
words for the cause. Any other result or message counts as `wrong`, and then the exit status is 1.
"""

import csv
import gzip
import io
import json
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import pyreadstat
import xlsxwriter

from manyfolk.core.errors import InputError
from manyfolk.evaluation.ppe.panel import Panel
from manyfolk.features.election.returns import read_returns
from manyfolk.features.social.edge_list import read_ties
from manyfolk.features.survey.feature import survey_plan
from manyfolk.features.town.map.geometry import Projection
from manyfolk.features.town.map.gtfs import read_gtfs
from manyfolk.people.margins import read_margins
from manyfolk.people.posts.file import PostsFile
from manyfolk.study.study import CheckedStudy

STATES = {"PA": ("Pennsylvania", "42"), "CA": ("California", "06"), "TX": ("Texas", "48")}
WAGE = {"wage": {"text": "Should the wage rise?", "options": ["Yes", "No"]}}
RESPONDENTS = """\
age,gender,state,town,zip,income,wt,wage
34,Female,PA,Lódz,08540,52000.5,1.25,Yes
71,Male,CA,Erie,19104,18000,0.8,No
45,Female,PA,Erie,02139,,2,Yes
,Male,TX,Waco,73301,64000.25,0.55,
58,Male,CA,Waco,44101,33000,1.1,No
23,Female,TX,Erie,75001,41000,0.95,Yes
"""
MARGINS = "attribute,level,share\nsex,Female,0.515\nsex,Male,0.485\ntown,Lódz,0.25\ntown,08540,0.75\n"
EDGES = "source,target,kind,strength\nann,zoë,family,0.9\ncy,zoë,friend,0.5\ndi,ann,colleague,0.25\n"
RETURNS = "state,Democratic,Républicain,turnout\nPA,345822,337767,0.71\nCA,967916,515483,0.67\nTX,52591,58903,0.6\n"
POSTS = (
    'user,created,text\nann,2024-03-10 02:30,"Rain, wind, and more rain"\nbo,2024-11-03 01:30,Café is open\n'
    'ann,2024-11-03 01:30,"She said ""no"""\n'
)
PPE = "V201231x,V201200,town,Q1\n" + "".join(f"{n % 7 + 1},{n % 3 * 2 + 2},Lódz,{n % 2 + 1}\n" for n in range(14))
PPE_QUESTION = {"code": "Q1", "topic": "Trams", "question": "Build it?", "options": ["Yes", "No"]}
PPE_QUESTION |= {"options_code": [1, 2], "merge_mapping": {"1": 1, "2": 2}}
STUDY = """\
title: Café wages
model: none
start: 2024-03-10
questions:
  wage: {text: Should it rise?, options: [Yes, No, 08, 1:30, Да]}
"""
FEED = {
    "stops": "stop_id,stop_name,stop_lon,stop_lat\nA,Café,10,50\nB,Park,10.01,50\n",
    "trips": "trip_id,service_id\nt,s\nu,s\n",
    "stop_times": "trip_id,stop_id,stop_sequence,departure_time\nt,A,1,23:40:00\nt,B,2,23:50:00\n"
    "u,A,1,24:10:00\nu,B,2,24:20:00\n",
    "calendar": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n"
    "s,1,1,1,1,1,1,1,20240309,20240310\n",
}


@dataclass(frozen=True)
class Form:
    name: str
    content: str | bytes
    ending: str = ".csv"
    cause: str | None = None
    """What a refusal must say. None where the form must be read."""


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def saved(rows, **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def each_cell(rows, change):
    return [[change(cell) for cell in row] for row in rows]


def with_comma(cell):
    return cell.replace(".", ",") if re.fullmatch(r"\d+\.\d+", cell) else cell


def with_column(text, name, change):
    header, *rows = rows_of(text)
    place = header.index(name)
    return saved([header, *([*row[:place], change(row[place]), *row[place + 1 :]] for row in rows)])


def text_forms(text) -> Iterator[Form]:
    """What befalls any table that is saved as text."""
    header, *body = rows = rows_of(text)
    pad, european = [""] * (len(header) - 1), saved(each_cell(rows, with_comma), delimiter=";")
    yield Form("semicolons", saved(rows, delimiter=";"))
    yield Form("semicolons and decimal commas", european)
    yield Form("tabs", saved(rows, delimiter="\t"), ".tsv")
    yield Form("tabs and decimal commas", saved(each_cell(rows, with_comma), delimiter="\t"), ".tsv")
    yield Form("quoted decimal commas", saved(each_cell(rows, with_comma)))
    yield Form("every cell quoted", saved(rows, quoting=csv.QUOTE_ALL))
    yield Form("byte-order mark", "\ufeff" + text)
    yield Form("CRLF", text.replace("\n", "\r\n"))
    yield Form("CR", text.replace("\n", "\r"))
    yield Form("title", f"Our data\n\n{text}")
    yield Form("title as wide as the table", saved([["Our data", *(f"note {n}" for n in range(len(pad)))], *rows]))
    yield Form("title wider than the table", f"{'Our data, ' * 12}2024\n{text}", cause="title")
    yield Form("padded title", saved([["Our data", *pad], ["", *pad], *rows]))
    yield Form("empty rows", saved([header, [], body[0], ["", *pad], [" "], *body[1:], []]))
    yield Form("stray spaces", saved(each_cell(rows, lambda cell: f" {cell} ")))
    yield Form("header in capitals", saved([[name.upper() for name in header], *body]))
    yield Form("columns reversed", saved([row[::-1] for row in rows]))
    yield Form("trailing separator", saved([[*row, ""] for row in rows]))
    yield Form("all at once", "\ufeff" + f"Our data, 2024\n\n{european}\n".replace("\n", "\r\n"))
    yield Form("gzip", gzip.compress(text.encode()), ".csv.gz")
    yield Form("gzip cut short", gzip.compress(text.encode())[:-9], ".csv.gz", "cut short")
    yield Form("Windows-1252", text.encode("cp1252"), cause="UTF-8")
    yield Form("UTF-16", text.encode("utf-16"), cause="UTF-8")


def table_forms(text) -> Iterator[Form]:
    yield from text_forms(text)
    header, *body = rows = rows_of(text)
    yield Form("header repeated", saved([header, body[0], header, *body[1:]]))
    yield Form("a row cut short", saved([*rows[:2], rows[2][:2], *rows[3:]]), cause="uneven")
    with xlsxwriter.Workbook(workbook := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([["Our data"], [], *rows, [], ["Source: us"]]):
            sheet.write_row(place, 1, [float(c) if re.fullmatch(r"(0|[1-9]\d*)(\.\d+)?", c) else c for c in row])
    yield Form("Excel, with a title and a note", workbook.getvalue(), ".xlsx")


def respondent_forms() -> Iterator[Form]:
    yield from table_forms(RESPONDENTS)
    yield Form("state names", with_column(RESPONDENTS, "state", lambda code: STATES[code][0]))
    yield Form("FIPS codes", with_column(RESPONDENTS, "state", lambda code: STATES[code][1]))
    yield Form("answers in capitals", with_column(RESPONDENTS, "wage", str.upper))
    for code in ("-9", "-99", "Refused", "Don't know/Refused (VOL.)", "NA", ".a"):
        yield Form(f"missing as {code}", saved(each_cell(rows_of(RESPONDENTS), lambda cell, code=code: cell or code)))
    yield Form("age 999", with_column(RESPONDENTS, "age", lambda age: age or "999"))
    yield Form("Arabic digits", with_column(RESPONDENTS, "age", lambda age: "".join(chr(0x660 + int(d)) for d in age)))
    header, *body = rows_of(RESPONDENTS)
    ids = [json.dumps({"ImportId": name}) for name in header]
    yield Form("Qualtrics' three headers", saved([header, [f"Your {name}?" for name in header], ids, *body]))
    table = pl.read_csv(RESPONDENTS.encode(), schema_overrides={"zip": pl.String})
    coded = table.with_columns(wage=pl.col("wage").replace_strict({"Yes": 1, "No": 2, None: 8}))
    labels = {"variable_value_labels": {"wage": {1: "Yes", 2: "No", 8: "Refused"}, "age": {98: "Don't know"}}}
    with TemporaryDirectory() as folder:
        table.write_parquet(Path(folder, "a.parquet"))
        pyreadstat.write_dta(coded.with_columns(pl.col("age").fill_null(98)), Path(folder, "a.dta"), **labels)
        spss = coded.with_columns(pl.col("age").fill_null(0))
        pyreadstat.write_sav(spss, Path(folder, "a.sav"), missing_ranges={"age": [0], "wage": [8]}, **labels)
        yield from [Form(file.suffix, file.read_bytes(), file.suffix) for file in sorted(Path(folder).iterdir())]


def margin_forms() -> Iterator[Form]:
    yield from table_forms(MARGINS)
    yield Form("percentages", with_column(MARGINS, "share", lambda share: f"{100 * float(share):g}"))
    yield Form("percent signs", with_column(MARGINS, "share", lambda share: f"{float(share):.1%}"))
    yield Form("counts", with_column(MARGINS, "share", lambda share: f"{8000 * float(share):.0f}"))
    thousands = with_column(MARGINS, "share", lambda share: f"{8000 * float(share):,.0f}")
    yield Form("counts with thousands marks", thousands.replace("share", "count"))
    yield Form("shares such as 4,120", thousands, cause="decimals or thousands")


def edge_forms() -> Iterator[Form]:
    yield from table_forms(EDGES)
    body = EDGES.partition("\n")[2]
    yield Form("names in capitals", with_column(EDGES, "source", str.upper))
    yield Form("no header", body)
    yield Form("comments and tabs", "# Our ties\n# Nodes: 4\n" + body.replace(",", "\t"), ".txt")
    yield Form("comments and spaces", "# Our ties\n" + body.replace(",", " "), ".txt")


def return_forms() -> Iterator[Form]:
    yield from table_forms(RETURNS)
    yield Form("state names", with_column(RETURNS, "state", lambda code: STATES[code][0]))
    yield Form("FIPS codes", with_column(RETURNS, "state", lambda code: STATES[code][1]))
    yield Form("thousands marks", with_column(RETURNS, "Democratic", lambda votes: f"{int(votes):,}"))
    yield Form("thousands points", re.sub(r"(\d)(\d{3})\b", r"\1.\2", RETURNS.replace(",", ";").replace(".", ",")))
    yield Form("turnout in percent", with_column(RETURNS, "turnout", lambda share: f"{float(share):.0%}"))
    yield Form("a total", f"{RETURNS}Total,1366329,912153,0.68\n")


def post_forms() -> Iterator[Form]:
    yield from text_forms(POSTS)
    posts = list(csv.DictReader(io.StringIO(POSTS)))
    yield Form("JSON Lines", "\n".join(map(json.dumps, posts)), ".jsonl")
    yield Form("JSON Lines from Windows", "\ufeff" + "\r\n\r\n".join(map(json.dumps, posts)), ".jsonl")
    yield Form("a JSON array", json.dumps(posts), ".json", "JSON Lines")


def study_forms() -> Iterator[Form]:
    yield Form("byte-order mark and CRLF", "\ufeff" + STUDY.replace("\n", "\r\n"), ".yaml")
    yield Form("comments and stray spaces", "---\n# Ours\n" + STUDY.replace("\n", "  \n\n"), ".yaml")
    yield Form("quoted", STUDY.replace("Yes, No, 08, 1:30", "'Yes', \"No\", '08', '1:30'"), ".yaml")
    yield Form("a repeated key", f"{STUDY}model: none\n", ".yaml", "twice")
    yield Form("indented with a tab", STUDY.replace("  wage", "\twage"), ".yaml", "with spaces")
    yield Form("a date as 10/03/2024", STUDY.replace("2024-03-10", "10/03/2024"), ".yaml", "year, month and day")
    yield Form("UTF-16", STUDY.encode("utf-16"), ".yaml", "UTF-8")


def zipped(files, folder="", change=str):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            if text:
                archive.writestr(f"{folder}{name}.txt", change(text))
    return content.getvalue()


def feed_forms() -> Iterator[Form]:
    dates = "service_id,date,exception_type\ns,20240309,1\ns,20240310,1\n"
    repeats = "trip_id,start_time,end_time,headway_secs\nt,23:40:00,24:30:00,1800\n"
    once = FEED["stop_times"].partition("u,")[0]
    forms = {
        "a folder inside": zipped(FEED, "feed/2024/"),
        "only calendar_dates": zipped(FEED | {"calendar": "", "calendar_dates": dates}),
        "frequencies": zipped(FEED | {"stop_times": once, "frequencies": repeats}),
        "byte-order mark and CRLF": zipped(FEED, change=lambda text: "\ufeff" + text.replace("\n", "\r\n")),
        "every cell quoted": zipped(FEED, change=lambda text: saved(rows_of(text), quoting=csv.QUOTE_ALL)),
        "stray spaces and empty rows": zipped(FEED, change=lambda t: t.replace(",", ", ").replace("\n", "\n\n")),
        "Windows-1252": zipped(FEED, change=lambda text: text.encode("cp1252")),
    }
    yield from (Form(name, content, ".zip") for name, content in forms.items())
    yield Form("semicolons", zipped(FEED, change=lambda text: text.replace(",", ";")), ".zip", "between commas")
    yield Form("cut short", zipped(FEED)[:-40], ".zip", "cut short")


def plan(**keys):
    return survey_plan(CheckedStudy.load({"model": "none", "questions": WAGE} | keys).settings)


def as_people(path):
    people = plan(people={"from": path, "weight": "wt", "state": ["PA", "Texas"]}).population.table
    people = people.rename(str.lower).with_columns(pl.col("wage").cast(pl.String).str.to_lowercase())
    return people.select("weight", "age", "gender", "town", "zip", "income", "wage").rows()


def as_humans(path):
    margins = {
        "gender": {"Female": 50, "Male": 50},
        "state": {"PA": 40, "CA": 30, "TX": 30},
        "age": {"0-49": 50, "50+": 50},
    }
    humans = {"from": path, "weight": "wt", "answers": {"wage": "wage"}}
    found = plan(people={"margins": margins, "size": 100}, humans=humans).humans.by_measure["wage"]
    return found.table.rows(), found.answers.tolist()


def as_margins(path):
    return [(margin.attribute, margin.levels, margin.shares.round(9).tolist()) for margin in read_margins(path)]


def as_edges(path):
    return read_ties(path, "name", pl.DataFrame({"name": ["ann", "zoë", "cy", "di"]}), seed=1).table().rows()


def as_returns(path):
    returns = read_returns(path, (), ["Democratic", "Républicain"], "state", list(STATES))
    return returns.regions, returns.votes.tolist(), returns.turnout.round(9).tolist()


def as_ppe(path):
    (questions := path.with_name("questions.json")).write_text(json.dumps([PPE_QUESTION]))
    panel = Panel.read(questions, path)
    return panel.profiles.rows(), panel.answers["Q1"].tolist()


def as_feed(path):
    """Over a weekend on which America's clocks go forward."""
    streets = np.array([[0.0, 0.0], [715.0, 0.0]])
    timetable, _ = read_gtfs(path, (), Projection(10.0, 50.0), streets, date(2024, 3, 9), 3)
    return [timetable.hops_on(day, (5 + day) % 7)[["leaves", "arrives"]].tolist() for day in range(3)]


READERS: dict[str, tuple[Callable, Form, Callable[[], Iterator[Form]]]] = {
    "respondents as people": (as_people, Form("", RESPONDENTS), respondent_forms),
    "respondents as humans": (as_humans, Form("", RESPONDENTS), respondent_forms),
    "margins": (as_margins, Form("", MARGINS), margin_forms),
    "posts": (lambda path: list(PostsFile(path)), Form("", POSTS), post_forms),
    "edge lists": (as_edges, Form("", EDGES), edge_forms),
    "election returns": (as_returns, Form("", RETURNS), return_forms),
    "PPE respondents": (as_ppe, Form("", PPE), lambda: table_forms(PPE)),
    "GTFS": (as_feed, Form("", zipped(FEED), ".zip"), feed_forms),
    "studies": (lambda path: CheckedStudy.load(path).settings, Form("", STUDY, ".yaml"), study_forms),
}


def result(read, form):
    with TemporaryDirectory() as folder:
        path = Path(folder, f"ours{form.ending}")
        path.write_bytes(form.content if isinstance(form.content, bytes) else form.content.encode())
        return read(path)


def outcome(read, form, clean):
    try:
        found = result(read, form)
    except InputError as error:
        named = form.cause and form.cause in str(error) and f"ours{form.ending}" in str(error)
        return "refused" if named else "wrong", str(error)
    except Exception as error:
        return "wrong", f"crashed with {error!r}"
    return "clean" if found == clean else "wrong", f"gave {found}, and not {clean}"


def main():
    total, details = Counter(), []
    print(f"{'reader':24}{'forms':>8}{'clean':>8}{'refused':>9}{'wrong':>7}")
    for name, (read, tidy, forms) in READERS.items():
        clean = result(read, tidy)
        outcomes = {form.name: outcome(read, form, clean) for form in forms()}
        counts = Counter(kind for kind, _ in outcomes.values())
        print(f"{name:24}{counts.total():8}{counts['clean']:8}{counts['refused']:9}{counts['wrong']:7}")
        total += counts
        details.append(
            f"{name} refused: {'; '.join(form for form, (kind, _) in outcomes.items() if kind == 'refused')}"
        )
        details += [f"{name} WRONG, {form}: {why}" for form, (kind, why) in outcomes.items() if kind == "wrong"]
    print(f"{'all':24}{total.total():8}{total['clean']:8}{total['refused']:9}{total['wrong']:7}\n")
    print("\n".join(details))
    return bool(total["wrong"])


if __name__ == "__main__":
    sys.exit(main())
