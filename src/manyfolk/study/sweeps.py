"""Turns a study's `sweep` into arms, with a copy of each swept step and a value of each swept parameter."""

from itertools import product
from math import prod
from typing import Any

from pydantic import ValidationError

from manyfolk.core.errors import Key, suggest
from manyfolk.core.explain import explain
from manyfolk.core.settings import first_repeat, listed
from manyfolk.engine.settings.arm_names import arm_named
from manyfolk.engine.settings.study import SweptFile
from manyfolk.predictors.question import PLACEHOLDER, fill
from manyfolk.study.document import Document
from manyfolk.study.stimuli import read_stimuli

_MOST_ARMS = 100


def expand_sweep(document: Document, context: dict[str, Any]) -> None:
    """Rewrites a document's `sweep` as arms. The study's own arms stay, and get none of the swept steps.

    `context` says where the study's files may be.
    """
    data = document.data
    _sweep_models(document)
    sweep, steps, arms = data.get("sweep"), data.get("timeline") or [], listed(data.get("arms") or "control")
    parameters = data.get("parameters") or {}
    shapes = ((sweep, dict), (parameters, dict), (steps, list), (arms, list))
    if not (sweep and all(isinstance(block, shape) for block, shape in shapes)):
        return
    blocks: dict[Key, Any] = {("timeline", number): step for number, step in enumerate(steps)}
    blocks |= {("parameters", name): value for name, value in parameters.items()}
    for key, block in blocks.items():
        for name in sorted(_placeholders(block) - sweep.keys()):
            if name.isidentifier():
                raise document.error(f"The sweep has no {{{name}}}. {suggest(name, sweep)}", key)
    used = [_placeholders(step) & sweep.keys() for step in steps]
    questions = data["questions"] if isinstance(data.get("questions"), dict) else {}
    reworded = {
        name: _placeholders([own.get("text"), own.get("rows")]) & sweep.keys()
        for name, own in questions.items()
        if isinstance(own, dict)
    }
    mentioned = _placeholders(list(blocks.values())).union(*reworded.values())
    named = [name for name in sweep if name not in mentioned and "." in str(name)]
    for name in sweep:
        if name not in (*mentioned, *named):
            mend = f'Write "{{{name}}}", with its quotes, in one, or sweep a parameter by its whole name.'
            raise document.error(f"No step or question uses this. {mend}", ("sweep", name))
    sweep = {name: _values(document, name, given, context) for name, given in sweep.items()}
    if prod(map(len, sweep.values())) > _MOST_ARMS:
        raise document.error(f"These values make over {_MOST_ARMS} arms. Sweep fewer.", ("sweep",))
    swept = {}
    for labels in product(*sweep.values()):
        chosen = list(zip(sweep, labels, strict=True))
        swept[", ".join(map("=".join, chosen))] = {name: sweep[name][label] for name, label in chosen}
    if any(reworded.values()) and not ("arms" in data or any(used) or named):
        arms = []  # A control would have to be asked in one of the same wordings.
    for name, names in reworded.items():
        if names:
            settings = dict.fromkeys(map(str, arms), next(iter(swept.values()))) | swept
            by_arm = {own: {arm: setting[own] for arm, setting in settings.items()} for own in sorted(names)}
            questions[name] = questions[name] | {"by_arm": by_arm}
    expanded = []
    for number, (step, names) in enumerate(zip(steps, used, strict=True)):
        if names and not (isinstance(step, dict) and step.keys().isdisjoint(("arms", "live", "ask"))):
            raise document.error(
                "A swept step makes its own arms, so it has no `arms`, `live` or `ask`.", ("timeline", number)
            )
        expanded += [(number, copy) for copy in _copies(step, names, swept)]
    document.step_numbers = [number for number, _ in expanded]
    data |= {"sweep": {}, "arms": [*arms, *swept], "timeline": [step for _, step in expanded]}
    data["parameters"] = _swept_parameters(document, parameters, named, arms, swept)


def _sweep_models(document: Document) -> None:
    """Makes the first of the swept models the study's own, and the rest its `other_models`."""
    data = document.data
    if (
        isinstance(data.get("sweep"), dict)
        and "model" in data["sweep"]
        and "model" not in _placeholders([data.get("timeline"), data.get("questions")])
    ):
        models = data["sweep"].pop("model")
        if not (isinstance(models, list) and len(models) > 1):
            raise document.error("Give a list of two or more models, each a name or a server.", ("sweep", "model"))
        data |= {"model": models[0], "other_models": models[1:]}
        if ("sweep", "model") in document.places:
            document.places |= dict.fromkeys([("model",), ("other_models",)], document.places["sweep", "model"])


def put_reference_first(document: Document) -> None:
    """Moves the arm that `reference` names to the front, where effects are measured against it."""
    reference, arms = document.data.get("reference"), listed(document.data.get("arms") or "control")
    if isinstance(reference, str | int | float) and isinstance(arms, list):
        names = list(map(str, arms))
        if (arm := arm_named(str(reference), names)) is None:
            raise document.error(f"There is no arm {reference!r}. {suggest(reference, names)}", ("reference",))
        document.data["arms"] = [arms.pop(names.index(arm)), *arms]


def _copies(step: Any, names: set[str], swept: dict[str, dict[str, str]]) -> list[Any]:
    """A step that uses these swept names, once for each different way of filling them in, with its arms."""
    if not names:
        return [step]
    alike: dict[str, list[str]] = {}
    for arm, setting in swept.items():
        alike.setdefault(repr([setting[name] for name in sorted(names)]), []).append(arm)
    return [_filled(step, swept[arms[0]]) | {"arms": arms} for arms in alike.values()]


def _swept_parameters(
    document: Document, given: dict[str, Any], named: list[str], arms: list[Any], swept: dict[str, dict[str, str]]
) -> dict[str, Any]:
    """A value by arm, for each parameter that the sweep has `named`, or whose value has a `{name}` of the sweep's."""
    parameters = dict(given)
    for name, value in given.items():
        if isinstance(value, str) and _placeholders(value):
            parameters[name] = {arm: fill(value, setting) for arm, setting in swept.items()}
    for name in named:
        value = given.get(name, {})
        if _placeholders(value):
            raise document.error("This parameter is swept twice. Keep one.", ("sweep", name))
        own = value if isinstance(value, dict) else dict.fromkeys(map(str, arms), value)
        parameters[name] = own | {arm: setting[name] for arm, setting in swept.items()}
        if ("sweep", name) in document.places:
            document.places.setdefault(("parameters", name), document.places["sweep", name])
    return parameters


def _values(document: Document, name: str, given: Any, context: dict[str, Any]) -> dict[str, str]:
    """A swept name's values, each by the label that its arms get."""
    if isinstance(given, dict):
        try:
            return read_stimuli(SweptFile.model_validate(given, context=context), ("sweep", name))
        except ValidationError as error:
            message, key = next(iter(explain(error, SweptFile)))
            raise document.error(message, ("sweep", name, *key)) from None
    values = listed(given)
    if not (values and isinstance(values, list) and all(isinstance(v, str | int | float) for v in values)):
        raise document.error(
            "Give a list of numbers or words, such as [500, 1000], or `{from: FILE, column: NAME}`.", ("sweep", name)
        )
    if (place := first_repeat(values := [str(value) for value in values])) is not None:
        raise document.error(f"{values[place]!r} is listed twice.", ("sweep", name))
    if not all(map(str.strip, values)):
        raise document.error("One of these is empty. Remove it: the first arm already gets nothing.", ("sweep", name))
    return {value: value for value in values}


def _placeholders(value: Any) -> set[str]:
    if isinstance(value, dict | list):
        return set().union(*map(_placeholders, [*value, *value.values()] if isinstance(value, dict) else value))
    return set(PLACEHOLDER.findall(value)) if isinstance(value, str) else set()


def _filled(value: Any, setting: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {_filled(key, setting): _filled(inner, setting) for key, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, setting) for inner in value]
    return fill(value, setting) if isinstance(value, str) else value
