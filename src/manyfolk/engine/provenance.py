"""What a run records about where it came from."""

import hashlib
import json
import platform
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from manyfolk.core.digests import file_digest
from manyfolk.core.errors import InputError
from manyfolk.core.scrubbing import without_folders
from manyfolk.engine.paths import files_in, short_names, without_paths
from manyfolk.engine.plan import Plan
from manyfolk.engine.planning.planner import PlannedRun
from manyfolk.engine.settings.study import StudySettings
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL
from manyfolk.predictors.backends.settings import model_name
from manyfolk.predictors.calibrated.finding import recorded_calibration
from manyfolk.predictors.record import Record, find_record
from manyfolk.store.run_folder import RunFolder

_PACKAGES = ("manyfolk", "numpy", "scipy", "polars", "torch", "transformers", "aiohttp")
_SHAPING_RESULTS = ("manyfolk", "numpy", "scipy")
_FIRST_DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
# Settings that cannot change a result, so a stopped run may go on with other values.
_FREE: dict[str, Any] = {"budget": True, "model": {"key", "concurrency", "timeout", "price"}}


def input_hashes(study: StudySettings) -> dict[str, str]:
    """The digest of each file that the study reads, by its path."""
    paths = [*study.people.files(), *(path for _, path in files_in(study.model_dump(exclude={"people"})))]
    return {str(path): file_digest(path) for path in dict.fromkeys(paths) if isinstance(path, Path)}


def fingerprint(plan: Plan, inputs: dict[str, str]) -> str:
    """A digest that tells one study from another. Files count by their contents, so a study's folder can move."""
    model = plan.study.model
    # Defaults are left out, and for the model that must stay the one that stored runs were made with.
    free = _FREE | {"model": True} if model == _FIRST_DEFAULT_MODEL else _FREE
    text = plan.study.model_dump_json(exclude=free, exclude_defaults=True) + "".join(_own_worlds(plan))
    text += DEFAULT_MODEL if model == DEFAULT_MODEL else ""
    for path, digest in inputs.items():
        text = text.replace(json.dumps(path, ensure_ascii=False), digest)
    return hashlib.sha256(text.encode()).hexdigest()


def describe(planned: PlannedRun, inputs: dict[str, str]) -> dict[str, Any]:
    """What run.json starts with. It holds no path."""
    plan, population = planned.plan, planned.plan.population
    persona = population.persona
    names = short_names(plan.study)
    return {
        "fingerprint": fingerprint(plan, inputs),
        "own_worlds": [without_folders(world) for world in _own_worlds(plan)],
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "study": without_paths(plan.study),
        "parameters": plan.parameters.recorded(),
        "inputs": {names[path]: digest for path, digest in inputs.items()},
        "versions": {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}},
        "code": _code_digest() if plan.study.lives else None,
        "model": None,
        "record": None,
        "calibration": recorded_calibration(plan.calibration, plan.study.correct, plan.country),
        "effects": plan.effects and plan.effects.model_dump(),
        "population": {"name": population.name, "size": population.table.height, "persona": asdict(persona)},
        "humans": None,
        "notes": [*population.notes, *planned.notes()],
    }


def recorded_identity(identity: Mapping[str, str]) -> dict[str, str]:
    """A model's identity as a run records it. A server's own names, such as /models/x, are not the user's paths."""
    return dict(identity) if "server" in identity else {**identity, "name": model_name(identity["name"])}


def recorded_record(identity: Mapping[str, str], replayed: Record | None) -> Record | None:
    """The model's record on known questions, under the name that the run gives the model. A replay keeps its own."""
    record = replayed or find_record(identity)
    if record and "model" in record:
        return record | {"model": recorded_identity(identity)["name"]}
    return record


def changed_since(earlier: Mapping[str, Any], about: Mapping[str, Any]) -> str | None:
    """Names a package that has changed since an earlier attempt, if that could change the rest of a replicate."""
    changed = [name for name in _SHAPING_RESULTS if earlier["versions"].get(name) != about["versions"][name]]
    if changed:
        return f"The version of {changed[0]}"
    if earlier.get("calibration") != about["calibration"]:
        return "The calibration"
    # An install from a repository may have other code under the same version.
    return "The code of manyfolk" if earlier.get("code") != about["code"] else None


def check_inputs(recorded: RunFolder, inputs: Mapping[str, str]) -> None:
    """Refuses to replay a run with other input files than its own."""
    for path, digest in inputs.items():
        if digest not in recorded.about["inputs"].values():
            message = f"{path} is not a file that {recorded.path} was made from."
            raise InputError(f"{message} A replay needs those, unchanged.")


@cache
def _code_digest() -> str:
    """A digest of the package's code, prompts and fitted data, on all of which a checkpoint depends."""
    digest = hashlib.sha256()
    for file in sorted(Path(str(files("manyfolk"))).rglob("*")):
        if file.suffix in (".py", ".toml", ".json", ".safetensors"):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _own_worlds(plan: Plan) -> list[str]:
    """What the user's worlds are known by: a dataclass by its fields too, and anything else by its name alone."""
    return [repr(world) if is_dataclass(world) else type(world).__qualname__ for world in plan.own_worlds]
