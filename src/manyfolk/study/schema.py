"""The whole schema of a study: the engine's blocks of keys, each joined with every feature's subclass of it."""

from typing import Annotated, Any, TypeVar, cast

from pydantic import BeforeValidator, create_model

from manyfolk.core.settings import Settings, Text
from manyfolk.engine.feature import tables_of
from manyfolk.engine.settings.measures import MeasureSettings
from manyfolk.engine.settings.steps import Step
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.settings.worlds import Policy, WorldsSettings
from manyfolk.features.registry import FEATURES

# A run's fingerprint depends on the order of its study's keys, so those of format 1 keep theirs. Others follow them.
_STUDY_ORDER = """format title seed model election people questions factors humans groups arms replicates start worlds
    topics spotlight timeline sweep parameters measures campaign_budget surrogate correct budget match"""
_STEP_ORDER = """tell at lasts post live weather paraphrase opposite cost policy set close open candidates turnout who
    arms ask"""
_MEASURE_ORDER = "label column scale reversed lowest norm sql at needs rests_on observed"
Block = TypeVar("Block", bound=Settings)


def _joined(name: str, base: type[Block], order: str = "", **inner: Any) -> type[Block]:
    """One class with the keys of a block and of all its subclasses. `inner` has the types of its inner blocks."""
    # A feature that builds on another comes later in the registry, and so must come earlier among the bases.
    parts = [keys for feature in reversed(FEATURES) for keys in feature.keys if issubclass(keys, base)]
    replaced: dict[str, Any] = {key: (kind, base.model_fields[key]) for key, kind in inner.items()}
    joined = create_model(name, __base__=(*parts, base), __module__=__name__, **replaced)
    fields = joined.model_fields
    joined.__pydantic_fields__ = {key: fields[key] for key in order.split()} | fields
    joined.model_rebuild(force=True)
    return cast(type[Block], joined)


JoinedWorlds = _joined("JoinedWorlds", WorldsSettings)
JoinedPolicy = _joined("JoinedPolicy", Policy)
JoinedStep = _joined("JoinedStep", Step, _STEP_ORDER, policy=JoinedPolicy | None)
JoinedMeasure = _joined("JoinedMeasure", MeasureSettings, _MEASURE_ORDER)
JoinedStudy = _joined(
    "JoinedStudy",
    StudySettings,
    _STUDY_ORDER,
    worlds=JoinedWorlds | None,
    timeline=tuple[JoinedStep, ...],  # type: ignore[valid-type]
    measures=dict[Text, Annotated[JoinedMeasure, BeforeValidator(lambda keys: keys or {})]],  # type: ignore[valid-type]
)
JoinedStudy.registry = FEATURES
TABLES = tables_of(FEATURES)
