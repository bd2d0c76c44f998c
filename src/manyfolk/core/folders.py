"""Where manyfolk keeps things that outlive a run."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_config_path


def cache_folder() -> Path:
    return Path(os.environ.get("MANYFOLK_CACHE") or user_cache_path("manyfolk")).expanduser()


def config_folder() -> Path:
    """The folder of the user's own settings.

    It is never inside the cache, which people share. XDG_CONFIG_HOME moves it on every system.
    """
    if home := os.environ.get("XDG_CONFIG_HOME"):
        return Path(home, "manyfolk").expanduser()
    return user_config_path("manyfolk")
