"""Where manyfolk keeps things that outlive a run."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("MANYFOLK_CACHE") or user_cache_path("manyfolk")).expanduser()
