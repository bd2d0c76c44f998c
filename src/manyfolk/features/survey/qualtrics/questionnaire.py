"""Collects a survey's questions with their display logic, piping and carried choices, and notes what is lost."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from manyfolk.features.survey.qualtrics.conditions import ALWAYS, LOCATOR, NEVER, Known, all_of
from manyfolk.features.survey.qualtrics.file import Json, entries, plain_text
from manyfolk.features.survey.qualtrics.questions import Converted, Unsupported, convert, labels_of

_PIPED = re.compile(r"\$\{([^{}]*)\}|[{}]")
_AS_ARMS = " If it is a treatment, the study has no experiment until you give it an arm and a `tell`."
_CARRIED = {"SelectedChoices": True, "UnselectedChoices": False}
_ANSWER = ("SelectedChoices", "SelectedAnswers", "ChoiceTextEntryValue", "ChoiceNumericEntryValue")


class Questionnaire:
    """The study's questions so far."""

    def __init__(self, known: Known) -> None:
        self._known = known
        self.questions: dict[str, Converted] = {}
        self.notes: list[str] = []
        self.reached: dict[str, list[str]] = {}
        """The conditions on which the flow reaches each question, by its ID."""
        self._own: dict[str, list[str]] = {}
        self._names: set[str] = {"person", "weight"}
        self._preface = ""

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def note_lost(self, called: str, tests: Sequence[str]) -> None:
        for test in tests:
            self.note(f"{called} goes without this test: {test[:160]}")

    def free_name(self, wanted: str) -> str:
        """A name that SQL can read, and that nothing else has."""
        name = re.sub(r"^(?=\d|$)", "Q", re.sub(r"\W+", "_", wanted).strip("_"))
        while name.casefold() in self._names:
            name += "_again"
        self._names.add(name.casefold())
        return name

    def add(self, source: Json, reached: list[str]) -> None:
        tag, key = plain_text(source.get("DataExportTag") or source["QuestionID"]), source["QuestionID"]
        lost: list[str] = []
        own = [
            self._known.condition(entries(source.get(part)), lost) for part in ("DisplayLogic", "InPageDisplayLogic")
        ]
        self.note_lost(tag, lost)
        displayed, text = [condition for condition in own if condition], self.words(source.get("QuestionText"), tag)
        if all_of([*reached, *displayed]) == NEVER:
            self.note(f"{tag} is left out: its logic lets nobody reach it.")
        elif source["QuestionType"] == "DB":
            if displayed:
                self.note(f"{tag} is left out: it is a text that only some respondents see.{_AS_ARMS}")
            else:
                self._preface = f"{self._preface} {text}".strip()
        elif source["QuestionType"] == "SBS":
            self._known.asked[key], self._known.shown[key] = [], all_of([*reached, *displayed])
            for number, column in entries(source.get("AdditionalQuestions")).items():
                shared = {"QuestionID": f"{key}#{number}", "ChoiceOrder": source.get("ChoiceOrder")}
                heading = self.words(column.get("QuestionText"), tag)
                self._ask(shared | column, f"{tag}#{number}", f"{text} {heading}", reached, displayed)
        else:
            self._ask(source, tag, text, reached, displayed)

    def end_block(self, for_some: bool) -> None:
        if self._preface:
            self.note(f"A text that ends its block is left out: {self._preface[:80]!r}.{_AS_ARMS * for_some}")
        self._preface = ""

    def reach(self, key: str, reached: list[str]) -> None:
        """Sets the conditions on which the flow reaches a question."""
        self.reached[key] = reached
        for question in self._known.asked[key]:
            condition = all_of([*reached, *self._own[question.name]])
            question.keys.pop("if", None)
            question.keys |= {} if condition == ALWAYS else {"if": condition}

    def words(self, markup: object, tag: str = "") -> str:
        """Plain text. A question's own, which has a `tag`, may pipe answers and factors."""

        def piped(found: re.Match[str]) -> str:
            if found[1] is None:
                return "(" if found[0] == "{" else ")"
            field = found[1].removeprefix("e://Field/")
            if field in self._known.constants:
                return self._known.constants[field].replace("{", "(").replace("}", ")")
            if tag and (name := self._known.factors.get(field) or self._piped_answer(unquote(found[1]))):
                return f"{{{name}}}"
            self.note(f"{tag or 'An option or a text'} has ... in place of {found[0][:80]}. Write the words.")
            return "..."

        return _PIPED.sub(piped, plain_text(markup))

    def _ask(self, source: Json, tag: str, text: str, reached: list[str], displayed: list[str]) -> None:
        key, (source, carry) = source["QuestionID"], self._with_carried(source, tag)
        try:
            found = convert(source, self.free_name(tag), f"{self._preface}\n{text}".strip() or tag, self.words)
        except Unsupported as why:
            self.note(f"{tag} is left out: {why}")
            return
        self._preface, choices = "", entries(source.get("Choices"))
        for question in found:
            lost: list[str] = []
            row = self._known.condition(entries(choices.get(question.row or "", {}).get("DisplayLogic")), lost)
            self.note_lost(question.name, lost)
            question.name = self.free_name(question.name) if question.row else question.name
            self._own[question.name] = [*displayed, row or ALWAYS]
            if carry and question.kind in ("single", "multiple", "matrix") and not question.row:
                question.keys["carry"] = carry
            elif carry:
                self.note(f"{tag} shows everyone all the choices that it carries forward.")
        found = [own for own in found if all_of([*reached, *self._own[own.name]]) != NEVER]
        options = [
            *entries(source.get("Answers")).values(),
            *(choices.values() if source["QuestionType"] in ("MC", "RO", "Slider") else ()),
        ]
        for part, loss in (
            ("DisplayLogic", "shows every option to everyone, without the options' own logic"),
            ("ExclusiveAnswer", "lets an exclusive option be ticked beside others"),
            ("TextEntry", "has no box to write in beside an option"),
        ):
            if any(option.get(part) not in (None, False, "false") for option in options):
                self.note(f"{tag} {loss}.")
        if source.get("QuestionJS"):
            self.note(f"{tag} goes without its JavaScript.")
        self.questions |= {own.name: own for own in found}
        self._known.asked[key], self._known.shown[key] = found, all_of([*reached, *displayed])
        self.reach(key, reached)

    def _with_carried(self, source: Json, tag: str) -> tuple[Json, object]:
        """The question with the choices that it carries forward written out, and its key `carry`, if it needs one."""
        locator = LOCATOR.fullmatch(unquote(entries(source.get("DynamicChoices")).get("Locator", "")))
        if not locator:
            return source, None
        earlier = next(iter(self._known.asked.get(locator[1], [])), None)
        if earlier is None:
            self.note(f"{tag} goes without the choices that it carries forward from a question that is left out.")
            return source, None
        carried = {f"x{key}": {"Display": text} for key, text in labels_of(earlier.source, "Choices").items()}
        choices = carried | {key: {"Display": text} for key, text in labels_of(source, "Choices").items()}
        source = source | {"Choices": choices, "ChoiceOrder": list(choices)}
        if locator[3] in _CARRIED and earlier.kind == "multiple" and not earlier.row:
            return source, earlier.name if _CARRIED[locator[3]] else {"from": earlier.name, "ticked": False}
        if locator[3] != "AllChoices":
            self.note(f"{tag} shows everyone all the choices that it carries forward.")
        return source, None

    def _piped_answer(self, piped: str) -> str | None:
        locator = LOCATOR.fullmatch(piped)
        if not locator or not set(_ANSWER) & {locator[2], locator[3]}:
            return None
        for question in self._known.asked.get(locator[1], []):
            row = locator[4] or locator[3]
            if question.kind in ("single", "scale", "number") and question.row in (None, row):
                return question.name
            if row in question.rows and question.rows[row].isidentifier():
                return f"{question.name}.{question.rows[row]}"
        return None
