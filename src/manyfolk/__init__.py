"""Ask a simulated population, and learn how far to trust the answer.

The names in `__all__` are the Python API. Every other module is internal, and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from manyfolk.core.errors import InputError, RunStopped

if TYPE_CHECKING:
    from manyfolk.api.run import Run
    from manyfolk.api.study import Study
    from manyfolk.core.parameters import parameter
    from manyfolk.display.section import Section
    from manyfolk.engine.simulation.life import Life, World
    from manyfolk.store.tables import Table

__all__ = ["InputError", "Life", "Run", "RunStopped", "Section", "Study", "Table", "World", "parameter"]
_HOMES = {
    "Life": "engine.simulation.life",
    "Run": "api.run",
    "Section": "display.section",
    "Study": "api.study",
    "Table": "store.tables",
    "World": "engine.simulation.life",
    "parameter": "core.parameters",
}


def __getattr__(name: str) -> Any:
    # Put off until first use, so that the command line starts at once.
    if name in _HOMES:
        return getattr(import_module(f"manyfolk.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'manyfolk' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
