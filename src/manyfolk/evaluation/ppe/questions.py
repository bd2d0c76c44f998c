"""PPE's question files, read as they were published, and what is wrong in them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from manyfolk.core.errors import InputError
from manyfolk.core.reading import read_json, reading
from manyfolk.core.settings import Text, first_repeat

REFUSED = -2
VOTE_2020 = "V201029"
_VOTING_2020 = (VOTE_2020, "V201227", "V201239", "V201240", "V201241", "V201242")
_PLACEHOLDER_TOPIC = "NotImplemented"


class PpeQuestion(BaseModel):
    """One entry of a PPE question file."""

    code: Text
    """The name of the ANES variable."""
    topic: Text
    question: Text
    options: tuple[Text, ...]
    options_code: tuple[int, ...]
    merge_mapping: dict[int, int]
    """The option's code for each ANES code."""
    answer: tuple[int, ...] | None = None
    """How many respondents gave each option."""

    @property
    def offered(self) -> dict[int, str]:
        """The options that are asked and scored, by code: all but the refusal."""
        return {code: text for code, text in zip(self.options_code, self.options, strict=False) if code != REFUSED}

    @property
    def voting(self) -> bool:
        """Whether the question is in the paper's voting subset."""
        return self.code in _VOTING_2020


def read_questions(path: Path) -> list[PpeQuestion]:
    with reading(path):
        entries = read_json(path)
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{path.name} is not a PPE question file, which holds a list of one or more questions.")
    questions = [_checked(entry, f"{path.name}, question {number}") for number, entry in enumerate(entries, start=1)]
    if (place := first_repeat([question.code for question in questions])) is not None:
        raise InputError(f"{path.name}, question {place + 1}: {questions[place].code} is given twice. Keep one.")
    return questions


def _checked(entry: object, place: str) -> PpeQuestion:
    try:
        question = PpeQuestion.model_validate(entry)
    except ValidationError as error:
        first = error.errors()[0]
        keys = ", ".join(name for name, field in PpeQuestion.model_fields.items() if field.is_required())
        where = ": ".join([place, *map(str, first["loc"][:1])])
        raise InputError(f"{where}: {first['msg']}. A question has {keys}.") from None
    codes = question.options_code[: len(question.options)]
    if len(set(codes)) < len(question.options):
        problem = "options_code: Give each option a code of its own."
    elif len(question.offered) < 2 or first_repeat(question.options) is not None:
        problem = "options: Give at least two different options besides the refusal."
    elif strays := set(question.merge_mapping.values()) - {*codes, REFUSED}:
        problem = f"merge_mapping: No option has the code {min(strays)}. Map to one of {list(codes)}."
    else:
        return question
    raise InputError(f"{place} ({question.code}): {problem}")


def survey_year(questions: Sequence[PpeQuestion]) -> int | None:
    """The year with which the names of the ANES variables begin, or None unless they all give the same one."""
    matches = [re.match(r"V(\d\d)\d{4}", question.code) for question in questions]
    years = {int(found[1]) if found else None for found in matches}
    year = years.pop() if len(years) == 1 else None
    return 2000 + year if year else None


def sample_size(questions: Sequence[PpeQuestion]) -> int | None:
    """The number of respondents that most questions' counts add up to."""
    totals = Counter(sum(question.answer) for question in questions if question.answer)
    return max(totals, key=totals.__getitem__, default=None)


def count_defect(question: PpeQuestion, size: int | None) -> str | None:
    """What is wrong with a question's answer counts, if anything."""
    if not question.answer:
        return "has no answer counts"
    if len(question.answer) != len(question.options):
        return f"has {len(question.answer)} counts for {len(question.options)} options"
    return None if sum(question.answer) == size else f"has counts that sum to {sum(question.answer):,}, not {size:,}"


def defects(questions: Sequence[PpeQuestion]) -> list[str]:
    """A sentence for each defect in the questions.

    No defect stops the benchmark, whose scores come from the respondents and not from the counts.
    """
    return [f"{code} {defect}." for code, defect in _defects(questions)]


def _defects(questions: Sequence[PpeQuestion]) -> Iterator[tuple[str, str]]:
    size = sample_size(questions)
    first_with_text: dict[str, str] = {}
    for question in questions:
        code = question.code
        if defect := count_defect(question, size):
            yield code, defect
        if len(question.options_code) > len(question.options):
            yield code, f"has {len(question.options_code)} codes for {len(question.options)} options"
        if question.topic == _PLACEHOLDER_TOPIC:
            yield code, "has a placeholder for its topic"
        if (first := first_with_text.setdefault(question.question, code)) != code:
            yield code, f"has the same text as {first}"
        if code == VOTE_2020:
            yield code, "is the vote, but the ANES asked it of early voters only, and PPE's scorer looks for V201007a"
