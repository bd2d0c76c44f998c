"""Takes the user's folders out of a message that will be stored where others may read it."""

import re
from pathlib import Path

from manyfolk.core.folders import cache_folder

_START = r"(?:/|[A-Za-z]:[\\/])"
_IN_QUOTES = re.compile(rf"""(?<=['"]){_START}[^'"\n]*[\\/]""")
_BARE = re.compile(rf"""(?<![^\s(=]){_START}[^\s'"]*[\\/]""")


def without_folders(text: str, *known: Path) -> str:
    """The text, with each absolute path cut down to its last part.

    A path with spaces is found only if it is in quotes, in the cache, in the home folder or among those `known`.
    """
    shorter = {str(path.absolute()): path.name for path in known}
    # The home folder loses any spaces here, and the patterns then cut it like any other.
    shorter |= {str(cache_folder().absolute()): "CACHE", str(Path.home()): "/home"}
    for folder in sorted(shorter, key=len, reverse=True):
        if Path(folder).name:
            text = text.replace(folder, shorter[folder])
    return _BARE.sub("", _IN_QUOTES.sub("", text))
