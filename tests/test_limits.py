"""Each limit in docs/reference/limits.md, and that what users share stays data."""

import ast
import csv
import gzip
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from toy import WAGE
from toy_map import feed, high_street

import manyfolk
from manyfolk import InputError
from manyfolk.people.files import read_table
from manyfolk.people.posts.file import PostsFile
from manyfolk.store.export import export
from manyfolk.store.query import query_tables
from manyfolk.study.recorded import open_run
from manyfolk.study.study import CheckedStudy

BLANKS = b"\n" * 51_000_000
PACKED = "unpacks to over 200 times its size"


def table(path):
    return read_table(path, key=())


def test_a_file_past_the_largest_size_is_not_opened(tmp_path):
    for name in ("a.csv", "a.dta", "a.parquet"):
        with (tmp_path / name).open("wb") as file:
            file.truncate(4_000_000_001)  # Sparse, so it takes no room.
        with pytest.raises(InputError, match=f"{name} cannot be read: it holds over 4,000 MB"):
            table(tmp_path / name)
        (tmp_path / name).unlink()


def test_an_archive_that_unpacks_to_far_more_is_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(BLANKS))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("stops.txt", BLANKS)
    for read in (table, lambda path: list(PostsFile(path))):
        with pytest.raises(InputError, match=PACKED):
            read(tmp_path / "a.csv.gz")
    with pytest.raises(InputError, match=PACKED):
        table(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=PACKED):
        high_street().load(tmp_path, (tmp_path / "a.xlsx").rename(tmp_path / "buses.zip"))


def test_a_stray_cell_in_the_last_corner_of_a_sheet_is_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["age", 30])
        sheet.write("XFD1048576", "x")
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        table(tmp_path / "a.xlsx")


def test_the_rows_of_parquet_are_counted_before_they_are_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr("manyfolk.core.reading.MOST_ROWS", 99)
    monkeypatch.delattr(pl, "read_parquet")
    pl.DataFrame({"age": range(100)}).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="over 99 rows"):
        table(tmp_path / "a.parquet")


def test_long_lines_and_wide_tables_are_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("user,text\nann,Hi\nbo," + "x" * 3_000_000)
    for read in (table, lambda path: list(PostsFile(path))):
        with pytest.raises(InputError, match="line 3 has over 1,000,000 characters"):
            read(path)
    path.write_text("a," * 20_000 + "b\n")
    with pytest.raises(InputError, match="over 20,000 columns"):
        table(path)


def test_frequencies_cannot_repeat_without_end(tmp_path):
    rows = ["trip_id,start_time,end_time,headway_secs", *["first,00:00:00,999:00:00,1"] * 2]
    with pytest.raises(InputError, match="over 10,000,000 calls"):
        high_street().load(tmp_path, feed(tmp_path, frequencies=rows))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 2_000_001, "the limit is 2 MB"),
        ("title: " + "[" * 100_000, "line 1: the study nests over 20 deep"),
        ("title: &a [*a]", "nests over 20 deep"),
        (f"title: &a {'x' * 10_000}\narms: [{'*a,' * 300}]", "over 2,000,000 characters"),
        (f"title: {'x' * 20_001}", "title: This has over 20,000 characters"),
        (f"questions: {{q: {{text: x, options: {list(range(101))}}}}}", "at most 100"),
        (f"questions: {{q: {{text: x, options: [a, {'x' * 1001}]}}}}", r"options\[1\]: An option can have 1,000"),
        ("match: &a {}\nbudget: {<<: *a}", "line 2: YAML 1.2 does not merge"),
    ],
    ids=lambda value: value[:12],
)
def test_a_study_past_a_limit_is_told_it(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        CheckedStudy.load(tmp_path / "study.yaml")


def test_text_stays_text_in_prompts_and_in_spreadsheets(run, server, tmp_path):
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=1+1}", "a;=1+1", "{{ 6*7 }}", "{0.__class__}"]
    pl.DataFrame({"=name": cells, "change": np.arange(8) / 2 - 1}).write_parquet(tmp_path / "people.parquet")
    people, question = {"from": tmp_path / "people.parquet", "describe": ["=name"]}, "{{ 6*7 }} {% raise %}?"
    finished = run(people=people, groups=[], questions={"q": WAGE | {"text": question}})
    prompts = "\n".join(finished.table("prompts")["prompt"])
    assert question in prompts and all(cell in prompts for cell in cells)

    (text,), (book,) = (export(open_run(tmp_path / "run-0").folder, tmp_path, k, ["people"]) for k in ("csv", "xlsx"))
    _, _, names, changes = zip(*csv.reader(text.read_text("utf-8-sig").splitlines()), strict=True)
    assert names == ("'=name", "'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "{=1+1}", "a;'=1+1", *cells[-2:])
    assert changes[1] == "-1.0"
    assert b"<f" not in zipfile.ZipFile(book).read("xl/worksheets/sheet1.xml")
    assert pl.read_excel(book)["=name"].to_list() == cells


def test_a_yaml_tag_builds_no_object(tmp_path):
    (tmp_path / "study.yaml").write_text(f"title: !!python/name:os.getcwd Wages\nquestions: {{q: {WAGE}}}")
    assert CheckedStudy.load(tmp_path / "study.yaml").settings.title == "Wages"


@pytest.mark.parametrize(
    "sql",
    [
        "from read_text('ours.txt')",
        "from glob('*')",
        "select 1; copy (select 1) to 'new.csv'",
        "from query('copy (select 1) to ''new.csv''')",
        "from enable_logging(storage = 'file', storage_path = 'new.csv')",
        "set enable_external_access = true",
    ],
)
def test_sql_reaches_no_file(tmp_path, monkeypatch, sql):
    monkeypatch.chdir(tmp_path)
    Path("ours.txt").write_text("private")
    with pytest.raises(InputError, match=r"disabled|SELECT|locked"):
        query_tables({}, sql)
    assert not Path("new.csv").exists()


def test_a_folders_name_is_no_pattern(tmp_path):
    for name in ("wave [1]", "wave 1"):
        (tmp_path / name).mkdir()
        pl.DataFrame({"name": [name]}).write_parquet(tmp_path / name / "own.parquet")
    assert query_tables({"own": tmp_path / "wave [1]" / "own.parquet"}, "from own").item() == "wave [1]"


def test_sql_has_no_time_zone_of_the_machine():
    assert query_tables({}, "select current_setting('TimeZone')").item() == "UTC"


def test_the_source_neither_unpickles_nor_evaluates():
    banned = {"eval", "exec", "torch.load", "read_pickle", "from_string", "Template", "unsafe_load"}
    found = []
    for file in Path(manyfolk.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = {getattr(node, "module", None), *(alias.name for alias in node.names)}
                wrong = names & {"pickle", "joblib", "dill", "cloudpickle", "marshal", "shelve"}
            elif isinstance(node, ast.Call):
                name, given = ast.unparse(node.func), {word.arg: ast.unparse(word.value) for word in node.keywords}
                wrong = name in banned or name.rpartition(".")[2] in banned - {"eval"} or "allow_pickle" in given
                wrong = wrong and given.get("allow_pickle") != "False"
                wrong = wrong or (name.endswith(".from_pretrained") and given.get("trust_remote_code") != "False")
            else:
                continue
            found += [f"{file.name}:{node.lineno}"] * bool(wrong)
    # Parcels pass between the processes of one run, and are never stored.
    assert [place.partition(":")[0] for place in found] == ["pickling.py"]
