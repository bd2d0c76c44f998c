"""Messages from a file, as people save them."""

import polars as pl
import pytest

from manyfolk.core.errors import InputError
from manyfolk.study.study import CheckedStudy

TEXTS = ['Wages rose, and "nobody" lost a job.', "Cafés would close; so would shops.", "It is 5% {fairer."]
QUOTED = ['"Wages rose, and ""nobody"" lost a job."', '"Cafés would close; so would shops."', "It is 5% {fairer."]
CSV = "name,text\n" + "".join(f"{name},{text}\n" for name, text in zip("abc", QUOTED, strict=True))


@pytest.fixture
def load(tmp_path):
    def loaded(contents, name="m.csv", tell="{message}", swept=None, **keys):
        (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        study = {
            "questions": {"wage": {"text": "Should it rise?", "options": ["Yes", "No"]}},
            "sweep": {"message": {"from": str(tmp_path / name)} | ({"column": "text"} if swept is None else swept)},
            "timeline": [{"tell": tell}],
        }
        return CheckedStudy.load(study | keys).settings

    return loaded


def told(study):
    return [step.tell for step in study.timeline if step.tell]


@pytest.mark.parametrize(
    "contents",
    [
        CSV,
        CSV.encode("utf-8-sig"),
        CSV.replace("\n", "\r\n") + "\r\n,\r\n",
        "Our messages\n\n" + CSV.replace("name,text", "Name, Text "),
        "name;text\n" + "".join(f"x;{text}\n" for text in QUOTED),
        "text\n" + "\n".join(TEXTS),
        "text\n" + "\n".join(QUOTED),
    ],
)
def test_a_file_gives_its_texts_however_it_was_saved(load, contents):
    assert told(load(contents)) == TEXTS


def test_a_workbook_and_a_list_of_lines_do_too(load, tmp_path):
    pl.DataFrame({"text": TEXTS, "by": ["Ann", None, None], "on": ["May", None, None]}).write_excel(tmp_path / "b.xlsx")
    assert told(load((tmp_path / "b.xlsx").read_bytes(), "m.xlsx")) == TEXTS
    assert told(load("\n\n".join(TEXTS), "m.txt", swept={})) == TEXTS


def test_arms_are_named_by_a_column_and_any_can_be_the_reference(load):
    study = load(CSV, swept={"column": "text", "name": "name"}, reference="b")
    assert study.arms == ("message=b", "control", "message=a", "message=c")
    with pytest.raises(InputError, match="There is no arm 'd'"):
        load(CSV, reference="d")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("name,txet\na,Hello.\n", r"m\.csv has no column 'text'.*txet"),
        ("name,text\n", "has no texts"),
        ("", "no column 'text'"),
        ("name,text\na,Hello.\nb, \n", "row 3: the text is empty"),
        ("name,text\na,Hello there.\nb,Bye.\nc,hello  there.\n", "row 4: the text .* repeats that of row 2"),
        ("name,text\na,Hello, you.\n", "row 2 has more cells than the header"),
        ('text\n"Hello.\nBye.\nSo long.\n', "quotation mark"),
        ('name,text\na,"Hello.\nb,Bye.\n', "quotation mark"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(load, contents, cause):
    with pytest.raises(InputError, match=cause):
        load(contents)


@pytest.mark.parametrize("keys", [{"timeline": [{"tell": "my messages.csv"}]}, {"sweep": {"m": "messages.csv"}}])
def test_a_files_name_is_no_message(run, keys):
    with pytest.raises(InputError, match=r"is a file's name.*from: .*messages\.csv"):
        run(**{"timeline": [{"tell": "{m}"}]} | keys)
