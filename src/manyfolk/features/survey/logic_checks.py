"""Refuses logic that cannot work, from the study alone. What needs the people is checked in `bases`."""

from collections.abc import Collection, Mapping, Sequence

from manyfolk.core.errors import suggest
from manyfolk.core.settings import Mistake
from manyfolk.engine.planning.placeholders import placeholders_in
from manyfolk.features.survey.logic import carried_names, names_read
from manyfolk.features.survey.questions import QuestionSettings
from manyfolk.features.survey.script import ScheduledQuestion


def check_logic(schedule: Sequence[ScheduledQuestion], questions: Mapping[str, QuestionSettings]) -> None:
    asked: dict[str, QuestionSettings] = {}
    for scheduled in schedule:
        name, question = scheduled.name, scheduled.question
        for other, own in asked.items():
            if other.casefold() in names_read(question):
                _check_has_one_answer(other, own, "{} = 'Yes'", ("questions", name, "if"))
            if f"{{{other}}}" in scheduled.pipes and other not in question.by_arm:
                _check_has_one_answer(other, own, "{{{}}}", ("questions", name, "text"))
        for place, text in enumerate(question.paraphrases):
            if set(placeholders_in(text)) != set(placeholders_in(question.text)):
                raise Mistake("A paraphrase must use the same `{names}`.", "questions", name, "paraphrases", place)
        if question.carry:
            _check_carry(scheduled, question.carry.source, asked, questions)
        needed = [item.part.question if item.part else item.measure for item, _ in scheduled.logic.earlier]
        for other in scheduled.shuffled:
            if other in (*needed, *question.recall):
                message = f"This needs the answer to {other!r}, which `shuffle` may put after it. Shuffle fewer."
                raise Mistake(message, "questions", name)
        asked[name] = question


def check_by_arm(questions: Mapping[str, QuestionSettings], arms: Collection[str]) -> None:
    seen: dict[str, Mapping[str, str]] = {}
    for name, question in questions.items():
        for placeholder, words in question.by_arm.items():
            key = ("questions", name, "by_arm", placeholder)
            if not any(f"{{{placeholder}}}" in text for text in (question.text, *question.rows.values())):
                raise Mistake(f"The question has no {{{placeholder}}}. Write it in the text.", *key)
            if set(words) != set(arms):
                raise Mistake(f"Give the words for each arm, and no other: {', '.join(arms)}.", *key)
            if seen.setdefault(placeholder, words) != words:
                raise Mistake("An earlier question gives this name other words. Rename one.", *key)


def _check_has_one_answer(name: str, question: QuestionSettings, form: str, key: tuple[str, ...]) -> None:
    if question.type == "text":
        raise Mistake(f"{name!r} is free text, which only a sample of people write. Use a closed question.", *key)
    if question.type in ("multiple", "matrix"):
        part = next(iter(carried_names(question)))
        example = f"{name}.{part}" if part.isidentifier() or key[-1] != "if" else f'{name}."{part}"'
        form = form if question.type == "multiple" else form.replace("Yes", (*question.options, "1")[0])
        message = f"{name!r} has an answer for each of its parts. Name one, as in {form.format(example)}."
        raise Mistake(message, *key)


def _check_carry(
    scheduled: ScheduledQuestion,
    source: str,
    asked: Mapping[str, QuestionSettings],
    questions: Mapping[str, QuestionSettings],
) -> None:
    if source not in questions:
        message = f"There is no question {source!r}. {suggest(source, questions)}"
    elif source not in asked:
        message = f"{source!r} has not been asked by then. Ask it first."
    elif asked[source].type != "multiple":
        message = f"Options are carried from tick boxes, and {source!r} is not `type: multiple`."
    elif not scheduled.logic.carried:
        message = f"None of these options or rows is an option of {source!r}. Spell them as they are there."
    else:
        return
    raise Mistake(message, "questions", scheduled.name, "carry")
