import pytest

from manyfolk.people.posts.privacy import AuthorNames, without_contacts


@pytest.mark.parametrize(
    ("post", "left"),
    [
        ("Thanks @ann_lee, and .@Bob!", "Thanks someone, and someone!"),
        ("Ask @ann@hills.example or @bob.bsky.social or u/cy-d", "Ask someone or someone or someone"),
        ("Hi \uff20ann &#64;bob @\u200bcy", "Hi someone someone someone"),
        ("Write to ann.lee+x@mail.example.org today", "Write to today"),
        ("See HTTPS://a.example/b?c=d www.a.example pic.a.example/xY example.com now", "See now"),
        ("Call +1 (555) 010-0199 now", "Call now"),
        ('<p><a href="https://a.example/@ann">@<span>ann</span></a>hello</p>', "someone hello"),
        (
            "Salt &amp; pepper\n\x1bcost $1,250.50 in 2016-2020 in the U.S.",
            "Salt & pepper cost $1,250.50 in 2016-2020 in the U.S.",
        ),
    ],
)
def test_contacts_are_struck_and_the_rest_stays(post, left):
    assert without_contacts(post) == left


@pytest.mark.parametrize(
    ("post", "left"),
    [
        ("Sen. Doe of #TeamDoe does it", "someone of someone does it"),
        ("I met Omar Haddad, and OMARHADDAD again", "I met someone, and someone again"),
        ("cy_77 and cy77 wrote to 8812345", "someone and someone wrote to someone"),
        ("A list of 12 things", "A list of 12 things"),
    ],
)
def test_authors_names_are_struck_without_their_at_signs(post, left):
    names = AuthorNames(["SenJaneDoe", "Omar Haddad", "cy_77", "8812345", "12", "a"], [])
    assert names.strike([post], "SenJaneDoe") == [left]


def test_a_name_that_is_an_everyday_word_is_struck_only_from_its_owners_posts():
    names = AuthorNames(["love", "cy_77", "Quill"], [["I love cy_77 and Quill"]] * 30)
    assert names.strike(["I love cy_77 and Quill"], "bob") == ["I love someone and someone"]
    assert names.strike(["I am love"], "love") == ["I am someone"]
