"""The order of deliveries' names, and the contract version that a folder names."""

import re

_VERSION_FOLDER = re.compile(r"(?:^|(?<=/))[vV]([0-9]{1,9})/")


def version_folder(name: str) -> int | None:
    found = _VERSION_FOLDER.search(name)
    return int(found[1]) if found else None


def natural_key(name: str) -> tuple[list[str | int], int, str]:
    """Sorts day_2 before day_10, whatever their case and whichever version's folder they are in."""
    pieces = re.split(r"([0-9]+)", _VERSION_FOLDER.sub("", name, count=1).casefold())
    parts = [int(piece) if position % 2 else piece for position, piece in enumerate(pieces)]
    return parts, version_folder(name) or 0, name
