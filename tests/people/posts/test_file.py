import gzip

import pytest

from manyfolk.core.errors import InputError
from manyfolk.core.reading import LONGEST_LINE
from manyfolk.people.posts.file import PostsFile

POSTS = [("ann", 'Rain, "again"'), ("007", "Two\nlines")]


def read(folder, name, content, **columns):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    file = PostsFile(folder / name, **columns)
    return list(file), " ".join(file.notes())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,user,text\n1,ann,"Rain, ""again"""\n2,007,"Two\nlines"'),
        (
            "a.CSV",
            '\ufeffAn export\r\n\r\nFull Text; Screen Name \r\n"Rain, ""again""";@ann\r\n;\r\n"Two\r\nlines";007',
        ),
        ("a.tsv", 'author\tbody\nann\tRain, "again"\n007\t"Two\nlines"\n'),
        ("a.csv.gz", gzip.compress(b'user,text\nann,"Rain, ""again"""\n007,"Two\nlines"\n', mtime=0)),
        ("a.jsonl", '{"author": "ann", "text": "Rain, \\"again\\""}\n\n{"text": "Two\\nlines", "author": "007"}'),
        (
            "a.ndjson",
            '{"user": {"id": 1, "screen_name": "ann"}, "text": "Rain, \\"again\\""}\n'
            '{"user": {"id": 2, "screen_name": "007"}, "text": "Two\\nlines"}\n',
        ),
    ],
)
def test_the_same_posts_however_they_were_saved(tmp_path, name, content):
    assert read(tmp_path, name, content) == (POSTS, "")


def test_an_author_is_one_however_their_accents_are_encoded(tmp_path):
    posts, _ = read(tmp_path, "a.csv", "user,text\nzo\u00eb,Hi\nzoe\u0308,Bye\n")
    assert posts == [("zo\u00eb", "Hi"), ("zo\u00eb", "Bye")]


def test_a_line_may_be_as_long_as_the_limit(tmp_path):
    text = "x" * (LONGEST_LINE - len("ann,"))
    assert read(tmp_path, "a.csv", f"user,text\nann,{text}\n") == ([("ann", text)], "")


def test_columns_can_be_named(tmp_path):
    posts, _ = read(tmp_path, "a.jsonl", '{"user": "x", "by": {"key": 7}, "said": "Hi"}', author="by.key", text="Said")
    assert posts == [("7", "Hi")]


def test_every_json_line_that_gives_no_post_is_accounted_for(tmp_path):
    lines = [
        '{"author": "ann", "te',
        '{"author": "ann", "text": "Kept"}',
        "[1, 2]",
        '{"author": null, "text": "Whose?"}',
        '{"author": "[deleted]", "text": "Whose?"}',
        '{"author": "ann"}',
        '{"author": "ann", "text": "RT @bob: his words"}',
        *["{"] * 3,
    ]
    posts, notes = read(tmp_path, "a.jsonl", "\n".join(lines))
    assert posts == [("ann", "Kept")]
    assert "5 lines of a.jsonl with broken JSON: line 1, 3, 8 and on." in notes
    assert "2 lines of a.jsonl with no author: line 4, 5." in notes
    assert "1 line of a.jsonl with no text: line 6." in notes
    assert "someone else's words: line 7." in notes


def test_an_unclosed_quotation_mark_costs_only_its_own_line(tmp_path):
    content = 'user,text\na,"cut off\nb,plain\nc,"quoted, too"\nd,one,too many\nuser,text\ne,"cut off\nf,last\n'
    posts, notes = read(tmp_path, "a.csv", content)
    assert posts == [("b", "plain"), ("c", "quoted, too"), ("f", "last")]
    assert "broken quotation marks: line 2, 7." in notes
    assert "not of 2 cells: line 5." in notes
    assert "the column names again: line 6." in notes


@pytest.mark.parametrize(
    ("name", "content", "columns", "message"),
    [
        ("a.csv", "who,text\nann,Hi\n", {}, r"a.csv has no author column.*'who', 'text'.*posts.author=COLUMN"),
        ("a.jsonl", '{"text": "Hi"}', {}, "a.jsonl has no author column"),
        ("a.csv", "user,words\nann,Hi\n", {}, "no text column"),
        ("a.csv", "writer,text\nann,Hi\n", {"author": "writter"}, "Did you mean 'writer'"),
        ("a.csv", "user,text\nann,Hi\n", {"author": "text"}, "both the author and the text"),
        ("a.csv", "user,text,text\nann,Hi,Ho\n", {}, "two columns called 'text'"),
        ("a.csv", "user,text\n,Hi\n", {}, "has no posts.*no author: line 2"),
        ("a.csv", "", {}, "is empty"),
        ("a.jsonl", "\n", {}, "is empty"),
        ("a.csv", "user,text\nann,café\n".encode("cp1252"), {}, "not in UTF-8"),
        ("a.csv.gz", gzip.compress(b"user,text\nann,Hi\n", mtime=0)[:-6], {}, "cut short"),
        ("a.json", '[{"user": "ann", "text": "Hi"}]', {}, "one JSON object on each line"),
        ("a.json", '[\n{"user": "a", "text": "Hi"},\n{"user": "b", "text": "Ho"}\n]', {}, "one JSON object on each"),
        ("a.xlsx", "", {}, "Save it as .jsonl or .csv"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, name, content, columns, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content, **columns)


def test_quoted_names_may_follow_a_space(tmp_path):
    assert read(tmp_path, "a.csv", '"user", "text"\n"ann", "Hi, you"\n') == ([("ann", "Hi, you")], "")
