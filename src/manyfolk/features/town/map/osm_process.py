"""The child process that unpacks an OpenStreetMap extract, and prints it in osmium's OPL format to be counted.

It must start quickly, so neither it nor the packages above it import the rest of the town.
"""

import sys

import osmium

from manyfolk.core.child import ending_after


def print_extract(path: str, seconds: float) -> None:
    standard_output = osmium.io.File("-", "opl,add_metadata=false")
    with ending_after(seconds), osmium.SimpleWriter(standard_output, overwrite=True) as writer:
        osmium.apply(path, writer)


if __name__ == "__main__":
    try:
        print_extract(sys.argv[1], float(sys.argv[2]))
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        sys.exit(str(error))
