"""A calibration: how one model's reading of a question maps to real people's answers. It is kept as safetensors."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError
from manyfolk.predictors.backends.protocol import Choice, Passage
from manyfolk.predictors.calibrated.axes import Axis, us_reference_on
from manyfolk.predictors.calibrated.forecast import ErrorSizes, Forecast
from manyfolk.predictors.calibrated.language import language_of
from manyfolk.predictors.calibrated.novelty import Familiar
from manyfolk.predictors.calibrated.reading import Asked, Reads, prompts_digest, read_views, requests
from manyfolk.predictors.calibrated.readout import Readout
from manyfolk.predictors.calibrated.relatedness import Meaning, Relatedness
from manyfolk.predictors.calibrated.scoring import HeldOutScore
from manyfolk.predictors.effects.reader import EffectReader
from manyfolk.predictors.effects.readout import EffectReadout
from manyfolk.predictors.effects.trust import EffectTrust
from manyfolk.predictors.gateway import TextGateway

_LARGE = 10_000
"""Arrays of this many numbers are stored in half precision."""
_MEND = "Make one for this model with `manyfolk learn` or `manyfolk check-model`, or set `correct: false`."


class About(BaseModel, frozen=True):
    """What a calibration is for, and how it did."""

    format: Literal[1] = 1
    model: dict[str, str]
    """The model's name, and whatever else of its identity must be the same."""
    reads: Reads
    prompts: str
    """A digest of the words in which questions were put to the model."""
    country: str | None
    languages: tuple[str, ...]
    learnt_from: str
    credit: str = ""
    axes: tuple[Axis, ...]
    score: HeldOutScore
    effects: EffectTrust | None = None
    """What real experiments have shown of the model's readings of texts, if it has read any."""
    effect_prompts: str | None = None


@dataclass(frozen=True, eq=False)
class Calibration:
    """Turns a question's views into a forecast. The parts that may be None come only with hidden states."""

    about: About
    readout: Readout
    errors: ErrorSizes
    people: Floats | None = None
    """[person, axis]: a sample of those whom the shares describe, unless they are US adults."""
    probe: Floats | None = None
    """The states that the model's own weights give `PROBE`."""
    familiar: Familiar | None = None
    relatedness: Relatedness | None = None
    effect_readout: EffectReadout | None = None

    @property
    def effect_reader(self) -> EffectReader:
        return EffectReader(self.effect_readout)

    @cached_property
    def reference(self) -> Floats:
        return us_reference_on(self.about.axes) if self.people is None else self.people

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:16]

    def check_identity(self, identity: Mapping[str, str]) -> None:
        """Refuses another model or revision. What `identity` does not give is left for a later check."""
        for key, own in self.about.model.items():
            given = identity.get(key, own)
            # A folder or a mirror may hold the same model under a longer or shorter name.
            if given.replace("\\", "/").split("/")[-1] != own.split("/")[-1]:
                what = "the model" if key == "name" else f"{self.about.model['name']} with the {key}"
                raise InputError(f"The calibration was made for {what} {own}, not {given}. {_MEND}", ("correct",))

    def requests(self, asked: Sequence[Asked]) -> list[Choice | Passage]:
        return requests(self.about.reads, asked)

    def read(self, gateway: TextGateway, asked: Sequence[Asked], label: str) -> list[Floats]:
        return read_views(gateway, self.about.reads, self.probe, asked, label)

    def novelty(self, asked: Asked, views: Floats) -> float:
        """How unlike the learnt questions one is, from 0 to 1, by its language and by the model's states."""
        if language_of(*asked) not in (None, *self.about.languages):
            return 1.0
        return self.familiar.novelty(views) if self.familiar else 0.0

    def forecast(self, signals: Floats, novelty: float) -> Forecast:
        """A question's forecast. At a `novelty` of 1, its errors are those of knowing nothing."""
        return Forecast(*self.readout.of_signals(signals), self.errors.widened(novelty), self.reference)

    def meaning(self, views: Floats, forecast: Forecast) -> Meaning | None:
        return Meaning(self.relatedness, views, forecast) if self.relatedness else None

    def crediting(self, credit: str) -> "Calibration":
        return replace(self, about=self.about.model_copy(update={"credit": credit}))

    def with_effects(self, effects: EffectTrust | None, readout: EffectReadout | None) -> "Calibration":
        update = {"effects": effects, "effect_prompts": effects and EffectReader(readout).prompts_digest}
        return replace(self, about=self.about.model_copy(update=update), effect_readout=readout)

    def save(self, file: Path) -> None:
        try:
            file.write_bytes(self.to_bytes())
        except OSError as error:
            raise InputError(f"{file} was not written: {error.strerror}. The model's answers are cached.") from None

    def to_bytes(self) -> bytes:
        arrays = {"people": self.people, "probe": self.probe}
        for name in _PARTS:
            part = getattr(self, name)
            arrays |= {f"{name}.{key}": value for key, value in vars(part).items()} if part else {}
        stored = {
            name: np.array(own, np.float16 if np.size(own) >= _LARGE and name != "people" else np.float32, order="C")
            for name, own in arrays.items()
            if own is not None
        }
        return safetensors.save(stored | {"about": np.frombuffer(self.about.model_dump_json().encode(), np.uint8)})

    @classmethod
    def of_bytes(cls, contents: bytes, name: str) -> "Calibration":
        try:
            arrays = safetensors.load(contents)
            about = About.model_validate_json(arrays.pop("about").tobytes())
            found: dict[str, Any] = {key: own.astype(np.float32) for key, own in arrays.items()}
            for part, kind in _PARTS.items():
                if f"{part}.{fields(kind)[0].name}" in found:
                    found[part] = kind(*(found.pop(f"{part}.{field.name}") for field in fields(kind)))
            calibration = cls(about, **found)
        except (SafetensorError, KeyError, TypeError, ValidationError):
            message = f"{name} is damaged, or is not a calibration that this manyfolk reads. {_MEND}"
            raise InputError(message, ("correct",)) from None
        effect_prompts = about.effects and calibration.effect_reader.prompts_digest
        if (about.prompts, about.effect_prompts) != (prompts_digest(about.reads), effect_prompts):
            raise InputError(f"{name} was made with other prompts than this manyfolk's. {_MEND}", ("correct",))
        return calibration


_PARTS: dict[str, Any] = {
    "readout": Readout,
    "errors": ErrorSizes,
    "familiar": Familiar,
    "relatedness": Relatedness,
    "effect_readout": EffectReadout,
}
